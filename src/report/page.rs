//! The HTML page and the JUnit file. The template engine escapes every value.

use super::chart::Timeline;
use super::merge::{Entry, Merged};
use super::{diff, duration, grouped, markdown};
use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

const TEMPLATES: [(&str, &str); 3] = [
    ("report.html", include_str!("templates/report.html")),
    ("report.css", include_str!("templates/report.css")),
    ("junit.xml", include_str!("templates/junit.xml")),
];

/// Fills in the template `name`.
pub fn render(name: &str, merged: &Merged) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.add_filter("grouped", grouped);
    environment.add_filter("duration", duration);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    let timeline = Timeline::new(&merged.batches);
    let campaigns = merged.campaigns.iter().map(|campaign| {
        context! {
            folder => campaign.folder.display().to_string(),
            settings => campaign.settings(),
            seconds => campaign.summary.seconds,
            functions => campaign.summary.verdicts.total(),
            verdicts => campaign.summary.verdicts.to_string(),
            judged => campaign.judged_any(),
        }
    });
    let page = environment.get_template(name)?.render(context! {
        headline => merged.headline(),
        notes => Serde(&merged.notes),
        seconds => merged.summary.seconds,
        functions => merged.summary.verdicts.total(),
        verdicts => Serde(merged.summary.verdicts.iter().filter(|&(_, count)| count > 0).collect::<Vec<_>>()),
        features => Serde(&merged.summary.features),
        throughput => Serde(timeline.as_ref().map(Timeline::throughput)),
        shares => Serde(timeline.as_ref().map(Timeline::verdicts)),
        campaigns => campaigns.collect::<Vec<_>>(),
        findings => merged.entries.iter().map(finding).collect::<Vec<_>>(),
    })?;
    // XML has no way to write these, not even escaped.
    let forbidden = |c: char| (c.is_ascii_control() && !"\t\n\r".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    Ok(page.trim_start().replace(forbidden, "\u{fffd}") + "\n")
}

fn finding(entry: &Entry) -> Value {
    let Entry { finding, source, target, .. } = entry;
    context! {
        finding => Serde(finding),
        title => finding.title(),
        hits => entry.hits,
        state => entry.state(),
        fails => entry.fails(),
        reduction => finding.reduction(),
        versions => finding.versions_by_status().map(|(status, list)| (status.to_string(), list)).collect::<Vec<_>>(),
        has_target => target.is_some(),
        diff => Serde(diff::side_by_side(source, target.as_deref().unwrap_or_default())),
        report => markdown::finding(finding, source, target.as_deref()),
    }
}
