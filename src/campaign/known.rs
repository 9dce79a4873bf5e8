//! The known-findings file, which keeps a nightly campaign green until something new appears.

use super::{Batch, Campaign};
use crate::finding::{self, Finding};
use crate::outcome::VerdictKind;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The version of the file that this release writes, and the newest that it reads.
const FORMAT: u32 = 1;

pub struct KnownFindings {
    path: PathBuf,
    entries: Vec<Entry>,
    /// The ids that the entries' reproducers were seen to get.
    aliases: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Header {
    format: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "format", skip_serializing)]
    _format: u32,
    #[serde(default)]
    finding: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    /// Free text.
    note: Option<String>,
    /// With `source`, what tells whether the finding still reproduces.
    passes: Option<String>,
    source: Option<String>,
}

impl KnownFindings {
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let text = fs::read_to_string(path)?;
            let Header { format } = toml::from_str(&text)?;
            ensure!(format <= FORMAT, "it has format {format}, and this release reads up to {FORMAT}");
            let entries = toml::from_str::<Contents>(&text)?.finding;
            entries.iter().try_for_each(|entry| entry.batch().map(drop))?;
            Ok(entries)
        };
        let entries = read().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.into(), entries, aliases: BTreeSet::new() })
    }

    /// A file without entries, unless `path` exists.
    pub fn create(path: &Path) -> Result<()> {
        if path.exists() {
            return Ok(());
        }
        let text = format!("# Findings that do not fail `lockstep fuzz --known`.\nformat = {FORMAT}\n");
        fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn contains(&self, id: &str) -> bool {
        self.aliases.contains(id) || self.entries.iter().any(|entry| entry.id == id)
    }

    /// Appends the findings of the folder `out` that are not listed yet. The text before them stays as it is.
    pub fn add<'a>(&mut self, out: &Path, findings: impl IntoIterator<Item = &'a Finding>) -> Result<usize> {
        let new = findings.into_iter().filter(|finding| !self.contains(&finding.id)).map(|finding| Entry {
            id: finding.id.clone(),
            note: Some(finding.title()),
            passes: Some(finding.reproduce_with.passes.clone()),
            source: fs::read_to_string(finding::folder(out, &finding.id).join("src.ll")).ok(),
        });
        let new = Contents { _format: FORMAT, finding: new.collect() };
        let count = new.finding.len();
        if count > 0 {
            let write = || -> Result<()> {
                let path = self.path.canonicalize()?;
                let draft = path.with_extension(format!("{}.draft", std::process::id()));
                fs::write(&draft, format!("{}\n{}", fs::read_to_string(&path)?, toml::to_string(&new)?))?;
                Ok(fs::rename(draft, path)?)
            };
            write().with_context(|| format!("cannot write {}", self.path.display()))?;
        }
        self.entries.extend(new.finding);
        Ok(count)
    }

    /// Tries the reproducer of each entry that the campaign has not hit, and gives those that its last toolchain now
    /// compiles without a finding. An entry whose output is still wrong also stands for the id that its reproducer
    /// gets today, which may differ from release to release.
    pub fn retry(&mut self, campaign: &Campaign) -> Result<BTreeSet<String>> {
        let mut gone = BTreeSet::new();
        for entry in &self.entries {
            let folder = campaign.folder();
            let was_hit = folder.findings().contains_key(&entry.id);
            let has_unknown = folder.findings().keys().any(|id| !self.contains(id));
            drop(folder);
            let Some(batch) = entry.batch()?.filter(|_| !was_hit || has_unknown) else { continue };
            let passed = |kind: VerdictKind| kind.holds() || kind == VerdictKind::Tested;
            // A pipeline that this toolchain lacks says nothing about the finding.
            let judgements = if has_unknown { campaign.identify(&batch) } else { campaign.probe(&batch) };
            let judgements = judgements.unwrap_or_default();
            let passes = judgements.iter().all(|judgement| judgement.verdict.is_some_and(passed));
            if passes && !was_hit && !judgements.is_empty() {
                gone.insert(entry.id.clone());
            }
            let is_alike = |kind: VerdictKind| entry.id.contains(&format!("-{kind}-"));
            let alike = judgements.into_iter().filter(|judgement| judgement.verdict.is_some_and(is_alike));
            self.aliases.extend(alike.flat_map(|judgement| judgement.findings));
        }
        Ok(gone)
    }

    /// The entries that have no reproducer to try.
    pub fn untestable(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| entry.source.is_none()).map(|entry| entry.id.as_str())
    }
}

impl Entry {
    fn batch(&self) -> Result<Option<Batch>> {
        let Some(source) = &self.source else { return Ok(None) };
        let module = crate::input::parse(source.as_bytes()).with_context(|| format!("the source of {}", self.id))?;
        let passes = self.passes.as_deref().unwrap_or_default();
        let pipeline = passes.parse().with_context(|| format!("the passes of {}", self.id))?;
        Ok(Some(Batch { prove: Some(100), ..Batch::of_module(0, self.id.clone(), module, pipeline) }))
    }
}
