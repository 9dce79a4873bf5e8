//! Pairs at the edge of the model, where `tested` and `unsupported` are right and one kind of answer is not.

use crate::support::{assert_none, module, subject};
use lockstep_oracles::{Options, Oracle, Verdict};

fn assert_never(pairs: &str, is_wrong: fn(&Verdict) -> bool) {
    let mut oracle = Oracle::default();
    let mut faults = Vec::new();
    let pairs: Vec<&str> = pairs.split(";; pair ").skip(1).collect();
    assert!(!pairs.is_empty());
    for pair in pairs {
        let (name, rest) = pair.split_once('\n').unwrap();
        let (source, target) = rest.split_once(";; becomes\n").unwrap();
        let (source, target) = (module(source), module(target));
        let verdict = oracle.judge(subject(&source, "f"), subject(&target, "f"), &Options::default()).unwrap();
        faults.extend(is_wrong(&verdict).then(|| format!("{name}: {verdict}")));
    }
    assert_none(&faults);
}

#[test]
fn no_wrong_pair_is_proved() {
    assert_never(include_str!("../modules/wrong.ll"), |verdict| {
        matches!(verdict, Verdict::Proved { .. } | Verdict::Bounded { .. } | Verdict::Unchanged | Verdict::Vacuous)
    });
}

#[test]
fn no_right_pair_is_refuted() {
    assert_never(include_str!("../modules/right.ll"), |verdict| matches!(verdict, Verdict::Miscompile { .. }));
}
