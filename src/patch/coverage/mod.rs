//! What a run of one build says about a stack's changed lines: which ran, and how close it came to the others.

mod mapping;

use super::build::visible_name;
use super::stack::{ChangedLine, Side, Stack};
use anyhow::Result;
use mapping::{Count, MappedFunction, Position, Region, RegionKind};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

/// The variable that names the file to which a build writes its counters.
pub const COUNTERS_VARIABLE: &str = "LOCKSTEP_COUNTERS";

/// Code this many lines from a change is still worth reaching.
const NEARBY: u32 = 25;

/// The coverage counters of one program on one side.
#[derive(Debug, Default)]
pub struct Probes {
    /// For each changed line that is code, its index in the stack and the counts that show that it ran.
    lines: Vec<(usize, Vec<Count>)>,
    pub goals: Vec<Goal>,
    /// The entries of the functions that changed, on either side.
    entries: Vec<Count>,
    /// Whether no counter of the patched side shows the use of some change: to a table or a default, or a deleted override.
    pub has_blind_spot: bool,
}

/// A region, or an outcome of a condition, in a changed function.
#[derive(Debug)]
pub struct Goal {
    count: Count,
    pub patch: usize,
    /// 1 on a changed line, and less further away.
    pub closeness: f64,
}

/// What one run reached.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Indices into the stack's changed lines.
    pub lines: Vec<usize>,
    /// Indices into the probes' goals.
    pub goals: Vec<usize>,
    /// Whether a changed function was called.
    pub entered: bool,
    /// The counters of the touched files that are not zero.
    pub counters: Vec<usize>,
}

impl Probes {
    /// Reads the stock and the patched build of one program.
    pub fn of_both(programs: [&Path; 2], stack: &Stack) -> Result<[Self; 2]> {
        let files: Vec<&str> = stack.touched_files().collect();
        let names: Vec<&str> = files.iter().map(|file| visible_name(file)).collect();
        let sides =
            [(Side::Stock, mapping::read(programs[0], &names)?), (Side::Patched, mapping::read(programs[1], &names)?)];
        let mut changed_functions = HashSet::new();
        let mut probes = sides.each_ref().map(|(side, functions)| {
            let mut probes = Self::default();
            let mut goals = BTreeMap::new();
            for (index, line) in stack.changed_lines.iter().enumerate().filter(|(_, line)| line.side == *side) {
                let is_around = |function: &&MappedFunction| {
                    let body = &function.regions[0];
                    files[function.file] == line.file && (body.start.0..=body.end.0).contains(&line.line)
                };
                let around: Vec<&MappedFunction> = functions.iter().filter(is_around).collect();
                probes.has_blind_spot |= around.is_empty() && may_matter(line);
                changed_functions.extend(around.iter().map(|function| function.name));
                let regions: Vec<&Region> = around.iter().flat_map(|function| &function.regions).collect();
                probes.lines.extend(line_counts(line, &regions).map(|counts| (index, counts)));
                for (count, closeness) in
                    regions.iter().filter_map(|region| Some((&region.count, closeness(region, line.line)?)))
                {
                    let best = goals.entry((line.patch, count)).or_insert(closeness);
                    *best = closeness.max(*best);
                }
            }
            let goals =
                goals.into_iter().map(|((patch, count), closeness)| Goal { count: count.clone(), patch, closeness });
            probes.goals = goals.collect();
            probes
        });
        let is_deleted = |name| !sides[1].1.iter().any(|function| function.name == name);
        let has_blind_spot =
            probes.iter().any(|probes| probes.has_blind_spot) || changed_functions.iter().copied().any(is_deleted);
        for (probes, (_, functions)) in probes.iter_mut().zip(&sides) {
            probes.has_blind_spot = has_blind_spot;
            let changed = functions.iter().filter(|function| changed_functions.contains(&function.name));
            probes.entries = changed.map(|function| function.regions[0].count.clone()).collect();
        }
        Ok(probes)
    }

    /// The changed lines that a run could reach.
    pub fn code_lines(&self) -> impl Iterator<Item = usize> {
        self.lines.iter().map(|(line, _)| *line)
    }

    /// `dump` is what a run wrote to the file in [`COUNTERS_VARIABLE`].
    pub fn reach(&self, dump: &[u8]) -> Reach {
        let counters: Vec<u64> = dump.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect();
        let any_ran = |counts: &[Count]| counts.iter().any(|count| count.is_positive(&counters));
        Reach {
            lines: self.lines.iter().filter(|(_, counts)| any_ran(counts)).map(|(line, _)| *line).collect(),
            goals: (0..self.goals.len()).filter(|&goal| self.goals[goal].count.is_positive(&counters)).collect(),
            entered: any_ran(&self.entries),
            counters: (0..counters.len()).filter(|&index| counters[index] > 0).collect(),
        }
    }
}

/// A line ran if the innermost region at its start did, or a region that starts on it. None if it is not code.
fn line_counts(line: &ChangedLine, regions: &[&Region]) -> Option<Vec<Count>> {
    if !is_code(&line.text) {
        return None;
    }
    let start: Position = (line.line, (line.text.len() - line.text.trim_start().len() + 1) as u32);
    let around = || {
        regions.iter().filter(|region| region.kind != RegionKind::Branch && (region.start..region.end).contains(&start))
    };
    let span = |region: &Region| (region.start, std::cmp::Reverse(region.end));
    // Each instance of a template has its own copy of the region.
    let innermost = around().map(|region| span(region)).max();
    let innermost = around().filter(|region| Some(span(region)) == innermost && region.kind != RegionKind::Skipped);
    let starting = regions.iter().filter(|region| region.kind == RegionKind::Code && region.start.0 == line.line);
    let counts: Vec<Count> = innermost.chain(starting).map(|region| region.count.clone()).collect();
    (!counts.is_empty()).then_some(counts)
}

/// A region that holds the line is on the way there, however far back it starts.
fn closeness(region: &Region, line: u32) -> Option<f64> {
    let distance = region.start.0.abs_diff(line);
    let leads_there = (region.start.0..=region.end.0).contains(&line);
    let counted = matches!(region.kind, RegionKind::Code | RegionKind::Branch) && region.count != Count::default();
    (counted && (leads_there || distance <= NEARBY)).then(|| 3.0 / f64::from(3 + distance.min(2 * NEARBY)))
}

/// Whether a line is code, or a directive that does more than include a header.
pub fn may_matter(line: &ChangedLine) -> bool {
    let text = line.text.trim();
    let includes_header = text.starts_with("#include")
        && text.ends_with(['>', '"'])
        && !text.ends_with(".def\"")
        && !text.ends_with(".inc\"");
    is_code(text) || text.starts_with('#') && !includes_header
}

fn is_code(line: &str) -> bool {
    let compiles_to_nothing =
        ["//", "#", "assert(", "LLVM_DEBUG("].iter().any(|start| line.trim_start().starts_with(start));
    !compiles_to_nothing && line.contains(char::is_alphanumeric)
}
