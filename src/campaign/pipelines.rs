//! The pipelines that a campaign goes through when the user names none.

use crate::compiler::Pipeline;
use crate::toolchain::Toolchain;
use lockstep_generators::Profile::{self, *};
use lockstep_passes::Pass;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use std::ops::RangeInclusive;

/// A pass or a ready-made pipeline.
pub struct Stage {
    /// The first is the plain one, and the others set options.
    pub spellings: &'static [&'static str],
    /// How much of what can go wrong in LLVM is in it, roughly.
    weight: u32,
    /// The programs that give it work.
    profiles: &'static [Profile],
    /// The major versions that spell it so.
    versions: RangeInclusive<u32>,
    /// Whether it needs more than one function at a time.
    module_level: bool,
}

const VALUES: &[Profile] = &[Default, Mask, Fp16, Float, Int, Vector];
const VECTORS: &[Profile] = &[Vector, Mask, Memory, Fp16];
const BRANCHES: &[Profile] = &[Branch, Loop, WaveBranch, Barrier];
const LOOPS: &[Profile] = &[Loop, Loop, WaveLoop, Kernel];
const MEMORY: &[Profile] = &[Memory, Memory, AddressSpace, Kernel];
const REDUNDANCY: &[Profile] = &[Default, Int, Memory, Branch, Calls, WaveBranch];
const CALLS: &[Profile] = &[Calls, Calls, Memory];

const fn stage(weight: u32, profiles: &'static [Profile], spellings: &'static [&'static str]) -> Stage {
    Stage { spellings, weight, profiles, versions: 0..=u32::MAX, module_level: false }
}

const fn module_stage(weight: u32, profiles: &'static [Profile], spellings: &'static [&'static str]) -> Stage {
    Stage { module_level: true, ..stage(weight, profiles, spellings) }
}

static STAGES: &[Stage] = &[
    module_stage(36, &[Default], &["default<O2>", "default<O3>", "default<O1>", "default<Os>"]),
    stage(60, VALUES, &["instcombine"]),
    stage(6, VALUES, &["instsimplify"]),
    stage(3, &[Int, Memory], &["aggressive-instcombine"]),
    stage(3, &[Int, Float, Mask], &["reassociate"]),
    stage(1, &[Int, Memory], &["nary-reassociate", "slsr", "separate-const-offset-from-gep"]),
    stage(2, &[Int, Vector], &["bdce", "adce"]),
    stage(1, &[Float, Fp16, Int], &["float2int", "div-rem-pairs"]),
    stage(6, VECTORS, &["vector-combine"]),
    stage(2, VECTORS, &["scalarizer"]),
    stage(4, &[Vector, Memory, Kernel], &["slp-vectorizer", "slp-vectorizer -slp-threshold=-20"]),
    stage(4, REDUNDANCY, &["early-cse", "early-cse<memssa>"]),
    stage(6, REDUNDANCY, &["gvn", "gvn<no-pre>", "gvn<split-backedge-load-pre>"]),
    stage(2, REDUNDANCY, &["newgvn"]),
    stage(2, REDUNDANCY, &["gvn-hoist", "gvn-sink", "mldst-motion"]),
    stage(3, &[Branch, Int, Loop], &["sccp"]),
    stage(4, &[Branch, Int, Loop], &["correlated-propagation"]),
    stage(2, &[Branch, Int, Loop], &["constraint-elimination"]),
    stage(3, BRANCHES, &["jump-threading", "dfa-jump-threading"]),
    stage(
        8,
        BRANCHES,
        &[
            "simplifycfg",
            "simplifycfg<hoist-common-insts;sink-common-insts>",
            "simplifycfg<switch-to-lookup;forward-switch-cond;switch-range-to-icmp>",
            "simplifycfg<no-keep-loops;bonus-inst-threshold=4>",
        ],
    ),
    stage(2, BRANCHES, &["sink", "speculative-execution", "callsite-splitting", "tailcallelim"]),
    Stage { versions: 0..=17, ..stage(1, &[Branch], &["lowerswitch"]) },
    Stage { versions: 19..=u32::MAX, ..stage(1, &[Branch], &["lower-switch"]) },
    stage(4, LOOPS, &["loop-mssa(licm)", "loop-mssa(loop-rotate,licm)"]),
    stage(4, LOOPS, &["loop(indvars)", "loop(loop-rotate,indvars,loop-deletion)"]),
    stage(
        4,
        LOOPS,
        &[
            "loop-unroll",
            "loop(loop-unroll-full)",
            "loop-unroll<O3;partial;upperbound>",
            "loop-unroll -unroll-runtime -unroll-count=2",
            "loop-unroll -unroll-force-peel-count=1",
        ],
    ),
    stage(2, LOOPS, &["loop-mssa(simple-loop-unswitch<nontrivial>)", "loop-mssa(simple-loop-unswitch)"]),
    stage(2, LOOPS, &["loop(loop-reduce)", "loop(loop-rotate,loop-idiom)", "loop(loop-simplifycfg,loop-instsimplify)"]),
    stage(
        2,
        LOOPS,
        &[
            "loop(loop-rotate),loop-vectorize",
            // A forced width is otherwise a licence to reorder float sums.
            "loop(loop-rotate),loop-vectorize -force-vector-width=2 -hints-allow-reordering=false",
        ],
    ),
    stage(4, MEMORY, &["sroa", "mem2reg"]),
    stage(3, MEMORY, &["dse"]),
    stage(3, MEMORY, &["memcpyopt"]),
    stage(3, MEMORY, &["load-store-vectorizer"]),
    stage(3, &[AddressSpace, Kernel], &["infer-address-spaces"]),
    module_stage(3, CALLS, &["cgscc(inline)", "always-inline"]),
    module_stage(3, CALLS, &["cgscc(function-attrs)", "ipsccp", "cgscc(argpromotion),deadargelim", "globalopt"]),
];

/// The innermost last pass of a pipeline, without its options.
pub fn last_pass(pipeline: &Pipeline) -> &str {
    let pass = pipeline.passes.trim_end_matches(')').rsplit(['(', ',']).next().unwrap_or_default();
    pass.split('<').next().unwrap_or(pass)
}

fn runs(spelling: &str, pass: &str) -> bool {
    spelling.split(['(', ')', '<', ',', ' ']).any(|word| word == pass)
}

/// The profiles that give work to the pipeline's last pass; none if no stage runs it.
pub fn profiles_for(pipeline: &Pipeline) -> Vec<Profile> {
    let pass = last_pass(pipeline);
    let runs_it = |stage: &&Stage| stage.spellings.iter().any(|spelling| runs(spelling, pass));
    STAGES.iter().filter(runs_it).flat_map(|stage| stage.profiles).copied().collect()
}

/// The ways in which campaigns run a pass: with its options, and behind the passes that prepare for it.
pub fn spellings_of(pass: &str) -> impl Iterator<Item = Pipeline> {
    let spellings = STAGES.iter().flat_map(|stage| stage.spellings);
    spellings.filter(move |spelling| runs(spelling, pass)).filter_map(|spelling| spelling.parse().ok())
}

/// For a pipeline that the user names: as often the whole mix as a profile that gives it work.
pub fn draw_profile(rng: &mut impl Rng, pipeline: &Pipeline) -> Profile {
    profiles_for(pipeline).choose(rng).copied().filter(|_| rng.random()).unwrap_or(Default)
}

/// The stages that all of `toolchains` have.
pub fn stages(toolchains: &[&Toolchain]) -> Vec<&'static Stage> {
    let in_all = |stage: &&Stage| toolchains.iter().all(|toolchain| stage.versions.contains(&toolchain.major));
    STAGES.iter().filter(in_all).collect()
}

/// A single pass, a default pipeline or a short sequence, and a profile that gives it work.
pub fn draw(rng: &mut impl Rng, toolchains: &[&Toolchain]) -> (Pipeline, Profile) {
    let length = *[1, 1, 1, 1, 2, 3].choose(rng).unwrap_or(&1);
    if toolchains.iter().any(|toolchain| toolchain.is_rust()) {
        return draw_rust(rng, length);
    }
    let mut stages = stages(toolchains);
    let (mut steps, mut flags, mut profile) = (Vec::new(), Vec::new(), Default);
    let mut module_level = false;
    for position in 0..length {
        let Ok(&stage) = stages.choose_weighted(rng, |stage| stage.weight) else { break };
        let spelling = if rng.random_ratio(1, 3) { stage.spellings.first() } else { stage.spellings.choose(rng) };
        let mut words = spelling.into_iter().flat_map(|spelling| spelling.split(' '));
        let passes = words.next().unwrap_or_default();
        steps.push(if module_level { format!("function({passes})") } else { passes.into() });
        flags.extend(words.map(String::from));
        if position == 0 {
            (profile, module_level) = (*stage.profiles.choose(rng).unwrap_or(&Default), stage.module_level);
        }
        // `opt` takes each flag once.
        stages.retain(|other| !other.module_level && !std::ptr::eq(*other, stage));
    }
    (Pipeline { passes: steps.join(","), flags }, profile)
}

fn draw_rust(rng: &mut impl Rng, length: usize) -> (Pipeline, Profile) {
    let passes: Vec<_> = (0..length * length).filter_map(|_| Pass::ALL.choose(rng).copied()).collect();
    let profiles: &[Profile] = match passes.first() {
        Some(Pass::ShuffleSink) => &[ShuffleChain],
        Some(Pass::SimdcfConformance) => &[Simdcf],
        Some(Pass::Licm | Pass::Unroll) => LOOPS,
        Some(Pass::LegalizeBool) => &[Mask],
        Some(Pass::CastPairs) => &[Fp16, Int],
        Some(Pass::SelectIntoOp) => &[Idiom, Idiom, Float],
        Some(Pass::ExtractToTrunc) => &[Idiom, Vector],
        Some(Pass::BitIdioms) => &[Idiom],
        Some(Pass::LowerSwitch) => &[Branch],
        Some(Pass::Inline) => &[Calls],
        _ => &[Default],
    };
    let pipeline: lockstep_passes::Pipeline = passes.into_iter().collect();
    (Pipeline::new(pipeline.to_string()), *profiles.choose(rng).unwrap_or(&Default))
}
