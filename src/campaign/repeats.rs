//! Keeps a bug that is hit again and again from eating a timed campaign.
//!
//! Only a reduction tells for sure which finding a miscompile belongs to, and that costs as much as testing hundreds of
//! functions. So once triage has had its share of the time, a hit that looks like a finding is presumed to be one more of
//! it, provided that the last few hits to look like it brought nothing new. Any other hit is triaged regardless, and
//! the share goes on being spent on look-alikes.

use crate::compiler::Pipeline;
use crate::finding::{Cause, Origin};
use lockstep_oracles::Mismatch;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// How many look-alikes in a row must have brought nothing new.
const STREAK: u32 = 2;

/// What can be told of a miscompile without running the compiler.
#[derive(Clone, Serialize, Deserialize)]
pub struct Look {
    pub mismatch: Mismatch,
    /// The origins that it may turn out to have.
    pub origins: [Origin; 2],
    pub pipeline: Pipeline,
    /// The function's operations, in the words of a [`Cause::pattern`].
    pub operations: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    id: String,
    cause: Cause,
    look: Look,
    streak: u32,
}

pub struct Repeats {
    /// A worker hands this on to the one that replaces it.
    pub seen: Vec<Seen>,
    started: Instant,
    triaging: Duration,
}

impl Default for Repeats {
    fn default() -> Self {
        Self { seen: Vec::new(), started: Instant::now(), triaging: Duration::ZERO }
    }
}

impl Repeats {
    /// The finding that a hit may be put down to, if triage has had `percent` of the time.
    pub fn presume(&self, look: &Look, percent: u8) -> Option<&str> {
        let is_over = self.triaging * 100 > self.started.elapsed() * percent.into() && percent < 100;
        let seen = &self.seen[self.closest(look)?];
        (is_over && seen.streak >= STREAK).then_some(&seen.id)
    }

    /// Takes note of a hit's triage, and of whether it gave a finding that is new to the campaign.
    pub fn learn(&mut self, look: Look, id: &str, cause: &Cause, is_new: bool, took: Duration) {
        self.triaging += took;
        if let Some(closest) = self.closest(&look) {
            let streak = &mut self.seen[closest].streak;
            *streak = if is_new { 0 } else { *streak + 1 };
        }
        if !self.seen.iter().any(|seen| seen.id == id && seen.could_recur_as(&look)) {
            self.seen.push(Seen { id: id.into(), cause: cause.clone(), look, streak: u32::from(!is_new) });
        }
    }

    /// Of the findings whose operations are all there, the one with the most.
    fn closest(&self, look: &Look) -> Option<usize> {
        let is_there = |operation: &str| look.operations.split(", ").any(|present| present == operation);
        let fits = |seen: &Seen| seen.could_recur_as(look) && seen.cause.pattern.split(", ").all(is_there);
        let fitting = self.seen.iter().enumerate().filter(|(_, seen)| fits(seen));
        fitting.max_by_key(|(_, seen)| seen.cause.pattern.split(", ").count()).map(|(index, _)| index)
    }
}

impl Seen {
    fn could_recur_as(&self, look: &Look) -> bool {
        let names_the_pass = self.cause.pass.as_ref().is_some_and(|pass| look.pipeline.passes.contains(pass));
        let is_default = |look: &Look| look.pipeline.passes.starts_with("default<");
        let runs_the_pass =
            names_the_pass || self.look.pipeline == look.pipeline || is_default(&self.look) && is_default(look);
        runs_the_pass && (self.look.mismatch, self.look.origins) == (look.mismatch, look.origins)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Kind;

    fn look(passes: &str, operations: &str) -> Look {
        let (origins, pipeline) = ([Origin::Existing; 2], Pipeline::new(passes));
        Look { mismatch: Mismatch::Value, origins, pipeline, operations: operations.into() }
    }

    fn triage(repeats: &mut Repeats, pattern: &str, is_new: bool) {
        let cause = Cause { verdict: Kind::Miscompile, pass: Some("gvn".into()), pattern: pattern.into() };
        let hit = look("gvn", "icmp, load, select, shift");
        repeats.learn(hit, pattern, &cause, is_new, Duration::from_secs(100_000));
    }

    #[test]
    fn presumes_only_what_looks_like_a_finding_that_keeps_coming_back() {
        let mut repeats = Repeats::default();
        let alike = look("sroa,gvn", "icmp, select, store");
        for round in 0..=STREAK {
            assert_eq!(repeats.presume(&alike, 25), None);
            triage(&mut repeats, "icmp, select", round == 0);
        }
        assert_eq!(repeats.presume(&alike, 25), Some("icmp, select"));
        assert_eq!(repeats.presume(&alike, 100), None);
        assert_eq!(repeats.presume(&look("gvn", "select, store"), 25), None);
        assert_eq!(repeats.presume(&look("sroa", "icmp, select"), 25), None);

        triage(&mut repeats, "load", true);
        assert_eq!(repeats.presume(&alike, 25), None);
    }
}
