//! Adds up the output folders of campaigns and shards.

use super::{duration, grouped};
use crate::campaign::summary::{BatchRow, FORMAT, Settings, Summary};
use crate::finding::{self, Finding, Origin};
use crate::outcome::VerdictCounts;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The `command` in the settings of a merged folder.
pub const MERGED: &str = "report";

pub struct Merged {
    pub campaigns: Vec<Campaign>,
    /// The sums. Its time is that of the longest campaign.
    pub summary: Summary,
    pub batches: Vec<BatchRow>,
    /// Those that need attention first, and then by their hits.
    pub entries: Vec<Entry>,
    /// What the reader should know, and the name that it is about.
    pub notes: Vec<(&'static str, String)>,
}

pub struct Campaign {
    pub folder: PathBuf,
    pub summary: Summary,
}

/// A cause, with the smallest reproducer that any campaign has of it.
pub struct Entry {
    pub finding: Finding,
    pub folder: PathBuf,
    pub source: String,
    pub target: Option<String>,
    pub hits: u64,
    /// Whether every campaign that hit it lists it as known.
    known: bool,
    /// Whether a campaign with one toolchain hit it.
    unpatched: bool,
}

impl Merged {
    pub fn load(folders: &[PathBuf]) -> Result<Self> {
        let load = |folder: &PathBuf| Ok(Campaign { folder: folder.clone(), summary: Summary::load(folder)? });
        let campaigns: Vec<_> = folders.iter().map(load).collect::<Result<_>>()?;
        refuse_overlap(&campaigns)?;
        let settings = Settings { command: MERGED.into(), ..Settings::default() };
        let mut summary = Summary { format: FORMAT, settings, complete: true, ..Summary::default() };
        let (mut batches, mut entries) = (Vec::new(), BTreeMap::<String, Entry>::new());
        for campaign in &campaigns {
            add(&mut summary, &campaign.summary);
            for row in campaign.summary.rows(&campaign.folder)? {
                batches.push(row?);
            }
            for (id, &hits) in &campaign.summary.findings {
                let entry = Entry::load(campaign, id, hits)?;
                let merged = entries.remove(id).into_iter().fold(entry, Entry::merge);
                entries.insert(id.clone(), merged);
            }
        }
        summary.batches = batches.len() as u64;
        summary.gone.retain(|id| !entries.contains_key(id));
        summary.known = entries.iter().filter(|(_, entry)| entry.known).map(|(id, _)| id.clone()).collect();
        if campaigns.iter().any(Campaign::compares) && !entries.values().any(|entry| entry.unpatched) {
            summary.stock_verdicts.get_or_insert_default();
        } else {
            summary.stock_verdicts = None;
        }
        let mut notes = gaps(&campaigns);
        notes.extend(summary.gone.iter().map(|id| ("A known finding no longer reproduces", id.clone())));
        let entries = entries.into_values().sorted_by_key(|entry| (!entry.fails(), std::cmp::Reverse(entry.hits)));
        Ok(Self { campaigns, summary, batches, entries: entries.collect(), notes })
    }

    pub fn headline(&self) -> String {
        let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        let failing = self.entries.iter().filter(|entry| entry.fails()).count();
        let findings = match self.entries.len() {
            0 => "No findings".into(),
            all if all == failing => count(all, "finding"),
            all => format!("{}, {failing} of them new,", count(all, "finding")),
        };
        let functions = grouped(self.summary.verdicts.total());
        let (campaigns, time) = (count(self.campaigns.len(), "campaign"), duration(self.summary.seconds));
        format!("{findings} in {functions} functions ({campaigns}, {time}).")
    }
}

fn add(sum: &mut Summary, part: &Summary) {
    fn add_counts(sum: &mut BTreeMap<String, u64>, part: &BTreeMap<String, u64>) {
        part.iter().for_each(|(key, count)| *sum.entry(key.clone()).or_default() += count);
    }
    for (tool, version) in &part.tools {
        let versions = sum.tools.entry(tool.clone()).or_default();
        let all = versions.split_terminator("; ").chain([version.as_str()]).unique().join("; ");
        *versions = all;
    }
    sum.complete &= part.complete;
    sum.seconds = sum.seconds.max(part.seconds);
    sum.functions += part.functions;
    sum.differing += part.differing;
    sum.skipped += part.skipped;
    sum.oracle_faults += part.oracle_faults;
    sum.verdicts.merge(&part.verdicts);
    part.stock_verdicts
        .iter()
        .for_each(|stock| sum.stock_verdicts.get_or_insert_with(VerdictCounts::default).merge(stock));
    sum.rules.merge(&part.rules);
    sum.gone.extend(part.gone.iter().cloned());
    add_counts(&mut sum.findings, &part.findings);
    add_counts(&mut sum.reasons, &part.reasons);
    for (name, count) in &part.features {
        let total = sum.features.entry(name.clone()).or_default();
        total.generated += count.generated;
        total.changed += count.changed;
    }
}

/// Fails if the same functions would count twice.
fn refuse_overlap(campaigns: &[Campaign]) -> Result<()> {
    for [a, b] in campaigns.iter().array_combinations() {
        let ((i, m), (j, n)) = (a.shard(), b.shard());
        let common = (1..=m.min(n)).rev().find(|divisor| m % divisor == 0 && n % divisor == 0).unwrap_or(1);
        let same_seeds = a.is_shard_of(b) && i % common == j % common;
        if same_seeds || a.folder.canonicalize()? == b.folder.canonicalize()? {
            bail!(
                "{} and {} cover the same seeds, so their functions would count twice",
                a.folder.display(),
                b.folder.display()
            );
        }
    }
    Ok(())
}

/// The campaigns that did not finish, and the shards that are not there.
fn gaps(campaigns: &[Campaign]) -> Vec<(&'static str, String)> {
    let mut notes = Vec::new();
    for (index, campaign) in campaigns.iter().enumerate() {
        if !campaign.summary.complete {
            notes.push(("A campaign did not finish", campaign.folder.display().to_string()));
        }
        let count = campaign.shard().1;
        let is_sibling = |other: &&Campaign| other.is_shard_of(campaign) && other.shard().1 == count;
        if count > 1 && !campaigns[..index].iter().any(|other| is_sibling(&other)) {
            let present: Vec<_> = campaigns.iter().filter(is_sibling).map(|other| other.shard().0).collect();
            let missing =
                (0..count).filter(|shard| !present.contains(shard)).take(20).map(|shard| format!("{shard}/{count}"));
            notes.extend(
                Some({ missing }.join(", ")).filter(|list| !list.is_empty()).map(|list| ("Shards are missing", list)),
            );
        }
    }
    notes
}

impl Campaign {
    fn shard(&self) -> (u64, u64) {
        let parsed = self.summary.settings.shard.as_deref().and_then(|shard| {
            let (index, count) = shard.split_once('/')?;
            Some((index.parse().ok()?, count.parse().ok()?))
        });
        parsed.unwrap_or((0, 1))
    }

    /// Whether both draw the same functions from a seed, and run the same compilers on them.
    fn is_shard_of(&self, other: &Self) -> bool {
        let shared =
            |campaign: &Self| Settings { shard: None, builds: Vec::new(), ..campaign.summary.settings.clone() };
        self.summary.settings.command == "fuzz"
            && shared(self) == shared(other)
            && self.summary.tools == other.summary.tools
    }

    fn compares(&self) -> bool {
        self.summary.stock_verdicts.is_some() || self.summary.settings.llvm.len() > 1
    }

    pub fn judged_any(&self) -> bool {
        self.summary.judged_anything()
    }

    /// The main settings, in the words of the command line.
    pub fn settings(&self) -> String {
        let Settings { command, llvm, passes, target, profile, seed, shard, .. } = &self.summary.settings;
        let target = &target.map(|target| target.to_string());
        let seed = (command == "fuzz").then(|| seed.to_string());
        let options = [("passes", passes), ("target", target), ("profile", profile), ("seed", &seed), ("shard", shard)];
        let options = options.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let words = llvm.iter().map(|toolchain| ("llvm", toolchain)).chain(options);
        let words = words.map(|(name, value)| format!("--{name} {}", crate::compiler::shell_word(value)));
        std::iter::once(command.clone()).chain(words).join(" ")
    }
}

impl Entry {
    fn load(campaign: &Campaign, id: &str, hits: u64) -> Result<Self> {
        let folder = finding::folder(&campaign.folder, id);
        let read = |path: &Path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let finding = Finding::load(&folder)?;
        // The id names a folder of the report too.
        if finding.id != id || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            bail!("{} holds another finding than its name says", folder.display());
        }
        Ok(Self {
            finding,
            source: read(&folder.join("src.ll"))
                .with_context(|| format!("cannot read src.ll in {}", folder.display()))?,
            target: read(&folder.join("tgt.ll")).ok(),
            folder,
            hits,
            known: campaign.summary.known.contains(id),
            unpatched: !campaign.compares(),
        })
    }

    fn merge(self, other: Self) -> Self {
        let (hits, known, unpatched) =
            (self.hits + other.hits, self.known && other.known, self.unpatched || other.unpatched);
        let best = std::cmp::min_by_key(self, other, |entry| {
            (entry.finding.instructions, entry.source.len(), entry.source.clone())
        });
        Self { hits, known, unpatched, ..best }
    }

    /// Whether it makes the exit status 1.
    pub fn fails(&self) -> bool {
        !self.known && (self.unpatched || matches!(self.finding.origin, Origin::Introduced | Origin::Exposed))
    }

    pub fn state(&self) -> String {
        match self.finding.origin {
            _ if self.known => "known".into(),
            Origin::Existing if self.unpatched => "new".into(),
            origin => origin.to_string(),
        }
    }
}
