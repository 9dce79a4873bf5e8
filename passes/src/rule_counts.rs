use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How often each rule fired, by names such as `cast-pairs/round-trip`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RuleCounts(BTreeMap<String, u64>);

impl RuleCounts {
    pub fn add(&mut self, rule: impl Into<String>, count: u64) {
        *self.0.entry(rule.into()).or_default() += count;
    }

    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(rule, count)| self.add(rule, count));
    }

    /// The rules that fired, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(rule, &count)| (rule.as_str(), count))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
