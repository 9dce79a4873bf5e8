//! Verdicts and witnesses as people read them.

use crate::{Mismatch, Row, Trace, Verdict, Witness};
use std::fmt;

/// One line, without the witness.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = |undef_inputs: &bool| if *undef_inputs { "" } else { " (for arguments that are not undef)" };
        match self {
            Self::Proved { undef_inputs } => write!(f, "proved{}", inputs(undef_inputs)),
            Self::Bounded { unroll, lanes, undef_inputs } => {
                let limits = [unroll.map(|n| format!("{n} iterations")), lanes.map(|n| format!("{n} lanes"))];
                let limits: Vec<_> = limits.into_iter().flatten().collect();
                write!(f, "bounded: proved up to {}{}", limits.join(" and "), inputs(undef_inputs))
            }
            Self::Unchanged => f.write_str("unchanged"),
            Self::Tested { inputs, reason } => {
                write!(f, "tested: {inputs} inputs agree, but there is no proof: {reason}")
            }
            Self::Vacuous => f.write_str("vacuous: the source is undefined or poison on every input"),
            Self::Unsupported(construct) => write!(f, "unsupported: {construct}"),
            Self::ModelDependent { reason, .. } => write!(f, "model-dependent: {reason}"),
            Self::Miscompile { witness } => write!(f, "miscompile: {}", witness.kind),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UndefinedBehaviour => "the target has undefined behaviour where the source has none",
            Self::Poison => "the target gives poison where the source gives a value",
            Self::Value => "the target gives another value",
            Self::Memory => "the target leaves other contents in memory",
            Self::Effects => "the target has other effects",
        })
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_table(f, &self.lanes, &[("Inputs", &self.inputs), ("Differences", &self.differences)])
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_table(f, &self.lanes, &[("Inputs", &self.inputs), ("Values", &self.values), ("Outcome", &self.outcome)])
    }
}

/// Titled sections of one table, with a column for each lane.
fn write_table(f: &mut fmt::Formatter<'_>, lanes: &[u32], sections: &[(&str, &Vec<Row>)]) -> fmt::Result {
    /// A longer label or cell does not widen the others.
    const WIDEST: usize = 72;
    let heading = Row { label: "lane".into(), cells: lanes.iter().map(u32::to_string).collect() };
    let heading = (!lanes.is_empty()).then_some(&heading);
    let rows = || heading.into_iter().chain(sections.iter().flat_map(|section| section.1));
    let widest = |texts: &mut dyn Iterator<Item = &String>| {
        texts.map(|text| text.chars().count().min(WIDEST)).max().unwrap_or(0)
    };
    let label_width = widest(&mut rows().map(|row| &row.label));
    let cell_width = widest(&mut rows().filter(|row| row.cells.len() > 1).flat_map(|row| &row.cells));
    for (title, rows) in sections.iter().filter(|section| !section.1.is_empty()) {
        writeln!(f, "{title}:")?;
        for Row { label, cells } in heading.into_iter().chain(*rows) {
            let cells: String = cells.iter().map(|cell| format!("  {cell:cell_width$}")).collect();
            writeln!(f, "  {label:label_width$}{}", cells.trim_end())?;
        }
    }
    Ok(())
}
