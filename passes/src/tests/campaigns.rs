//! Short seeded campaigns, which must find nothing in the passes as they are, and must find each planted bug.

use super::judge::{judge, options, reread, with_oracle};
use crate::driver::Driver;
use crate::legalize_bool::classify;
use crate::planted::{Bug, PLANTED};
use crate::target::is_native_width;
use crate::{Pass, Pipeline, RuleCounts};
use lockstep_generators::{Config, Profile, generate};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{CastOp, DataLayout, Inst, LlvmVersion, Module, Name, Op, print_function};
use lockstep_oracles::{Effort, Oracle};

/// The profile in which a pass has most to do.
fn profile(pass: Pass) -> Profile {
    match pass {
        Pass::ShuffleSink => Profile::ShuffleChain,
        Pass::SimdcfConformance => Profile::Simdcf,
        Pass::Licm | Pass::Unroll => Profile::WaveLoop,
        Pass::LegalizeBool => Profile::Mask,
        Pass::CastPairs => Profile::Fp16,
        Pass::SelectIntoOp | Pass::ExtractToTrunc | Pass::BitIdioms => Profile::Idiom,
        Pass::LowerSwitch | Pass::Cleanup => Profile::Branch,
        Pass::Inline => Profile::Calls,
    }
}

/// Says whether the pipeline changed the seed's function, or gives the finding.
fn try_seed(oracle: &mut Oracle, pipeline: &Pipeline, profile: Profile, seed: u64) -> Result<bool, String> {
    let before = generate(seed, &Config { hazards: Some(true), ..Config::new(profile, LlvmVersion::LATEST) });
    let (mut after, mut counts) = (before.clone(), RuleCounts::default());
    pipeline.run(&mut after, &mut counts);
    let (name, last) = (Name::new(format!("f{seed}")), pipeline.steps().last().unwrap().pass);
    let checked = reread(&after).and_then(|after| {
        if pipeline.steps().len() == 1 && !keeps_promise(last, &before, &after, &counts) {
            return Err(format!("broken promise\n{}", print_function(&after, &after.functions[&name])));
        }
        judge(oracle, [&before, &after], &name, last, &options(Effort::Test, LlvmVersion::LATEST))
    });
    checked.map(|_| !counts.is_empty()).map_err(|finding| format!("{finding}\n{pipeline} on seed {seed} of {profile}"))
}

/// What a pass promises beyond refinement.
fn keeps_promise(pass: Pass, before: &Module, after: &Module, counts: &RuleCounts) -> bool {
    let count = |module: &Module, matches: &dyn Fn(&Inst) -> bool| {
        module.functions.values().flat_map(|function| function.instructions()).filter(|(_, inst)| matches(inst)).count()
    };
    match pass {
        Pass::BitIdioms => {
            let layout = DataLayout::of(before).unwrap();
            let is_illegal = |inst: &Inst| {
                matches!(inst.intrinsic(), Some(Intrinsic::BSwap | Intrinsic::BitReverse))
                    && inst.ty.int_width().is_some_and(|width| !is_native_width(&layout, width))
            };
            count(after, &is_illegal) <= count(before, &is_illegal)
        }
        Pass::ExtractToTrunc => {
            let makes_vector = |inst: &Inst| inst.op == Op::Cast(CastOp::BitCast) && inst.ty.is_vector();
            let truncated = counts.iter().find(|(rule, _)| rule.ends_with("/truncate")).map_or(0, |(_, count)| count);
            count(after, &makes_vector) + truncated as usize <= count(before, &makes_vector)
        }
        Pass::LegalizeBool => {
            let mut is_legal = true;
            Driver::new(&mut after.clone()).each(|editor| {
                is_legal &= editor.reachable_insts().into_iter().all(|id| classify(editor, &editor[id]).is_none());
            });
            is_legal
        }
        Pass::LowerSwitch => {
            count(after, &|inst| inst.op == Op::Switch) == 0
                && !after.functions.values().any(|function| function.clone().remove_unreachable_blocks())
        }
        _ => true,
    }
}

#[test]
fn each_pass_changes_a_tenth_of_its_profile_and_breaks_nothing() {
    const SEEDS: u64 = 100;
    with_oracle(|oracle| {
        for &pass in Pass::ALL {
            let pipeline = Pipeline::from_iter([pass]);
            let changes =
                |&seed: &u64| try_seed(oracle, &pipeline, profile(pass), seed).unwrap_or_else(|e| panic!("{e}"));
            let changed = (0..SEEDS).filter(changes).count() as u64;
            assert!(changed >= SEEDS / 10, "{pass} changed only {changed} functions");
        }
    });
}

#[test]
fn random_pipelines_break_nothing() {
    with_oracle(|oracle| {
        for seed in 0..300u64 {
            // The digits of a scrambled seed name the passes.
            let digits =
                std::iter::successors(Some(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 8), |rest| Some(rest / 13));
            let pipeline: Pipeline = digits.take(8).map(|rest| Pass::ALL[rest as usize % Pass::ALL.len()]).collect();
            try_seed(oracle, &pipeline, Profile::Default, seed).unwrap_or_else(|finding| panic!("{finding}"));
        }
    });
}

#[test]
fn a_short_campaign_catches_each_planted_bug() {
    let bugs = [
        (Pass::ShuffleSink, Bug::ShiftCrossesAnyAnchor, "miscompile"),
        (Pass::ShuffleSink, Bug::FlagsOfFirstChain, "miscompile"),
        (Pass::SimdcfConformance, Bug::MaskCopyIsAlwaysZero, "miscompile"),
        (Pass::SimdcfConformance, Bug::StaleMaskIsKept, "goto/join rule 1"),
        (Pass::Licm, Bug::HoistsConvergentCalls, "miscompile"),
        (Pass::LegalizeBool, Bug::SignedBoolIsZeroExtended, "miscompile"),
        (Pass::CastPairs, Bug::HalfIsBfloat, "miscompile"),
        (Pass::SelectIntoOp, Bug::SelectIgnoresNans, "miscompile"),
        (Pass::ExtractToTrunc, Bug::TruncatesSharedVector, "broken promise"),
        (Pass::ExtractToTrunc, Bug::IgnoresEndianness, "miscompile"),
        (Pass::BitIdioms, Bug::SwapsAtIllegalWidths, "broken promise"),
        (Pass::BitIdioms, Bug::SwapDropsMask, "miscompile"),
        (Pass::LowerSwitch, Bug::LeavesStalePhiEntries, "invalid output"),
        (Pass::Unroll, Bug::LeavesRemainder, "miscompile"),
        (Pass::Inline, Bug::ByvalIsNotCast, "unreadable output"),
        (Pass::Inline, Bug::ByvalIsNotCopied, "miscompile"),
    ];
    let mut missed = Vec::new();
    with_oracle(|oracle| {
        for (pass, bug, expected) in bugs {
            let mut finding = |seed, planted| {
                PLANTED.set(planted);
                try_seed(oracle, &Pipeline::from_iter([pass]), profile(pass), seed).err()
            };
            let is_caught = |&seed: &u64| {
                finding(seed, Some(bug)).is_some_and(|found| found.starts_with(expected))
                    && finding(seed, None).is_none()
            };
            let seed = (0..2000).find(is_caught);
            missed.extend(seed.is_none().then_some(bug));
        }
    });
    assert_eq!(missed, []);
}
