//! Tells the differences that rest on maximal reconvergence alone, which LLVM does not promise, from real ones.

use super::replay::Replay;
use crate::Side;
use crate::machine::{Gathering, Run};
use crate::scene::is_stock_intrinsic;
use lockstep_ir::analysis::{Cfg, Dominators, Loops};
use lockstep_ir::{Function, Name};

/// The rule that LLVM leaves open and that this difference depends on, if there is one.
pub fn open_question(replay: &Replay) -> Option<&'static str> {
    let runs = [replay.source, replay.target];
    let mut callees: Vec<&Name> = runs.iter().flat_map(|run| &run.gatherings).filter_map(callee).collect();
    callees.sort_unstable();
    callees.dedup();
    let regrouped: Vec<[Vec<&Gathering>; 2]> =
        callees.iter().map(|&name| runs.map(|run| calls_of(run, name))).filter(groups_differ).collect();
    let reasons: Option<Vec<&'static str>> = regrouped.iter().map(|calls| excuse(replay, calls)).collect();
    reasons?.first().copied()
}

fn callee<'a>(gathering: &Gathering<'a>) -> Option<&'a Name> {
    gathering.function.insts[gathering.call].callee()
}

fn calls_of<'r, 'a>(run: &'r Run<'a>, name: &Name) -> Vec<&'r Gathering<'a>> {
    run.gatherings.iter().filter(|gathering| callee(gathering) == Some(name)).collect()
}

fn groups_differ(calls: &[Vec<&Gathering>; 2]) -> bool {
    let [source, target] =
        calls.each_ref().map(|calls| calls.iter().map(|call| call.group).collect::<std::collections::BTreeSet<_>>());
    source != target
}

fn excuse(replay: &Replay, calls: &[Vec<&Gathering>; 2]) -> Option<&'static str> {
    let has_token =
        |call: &&Gathering| call.function.insts[call.call].bundles().any(|(tag, _)| tag.as_str() == "convergencectrl");
    // LLVM knows that its own intrinsics are convergent. Of any other operation it knows only what the source declares.
    let module = replay.stage.scene.program(Side::Source).module;
    let is_own = |name: &Name| is_stock_intrinsic(name.as_str());
    let is_undeclared = |call: &&Gathering| {
        !callee(call).is_some_and(is_own) && !module.call_has(&call.function.insts[call.call], "convergent")
    };
    if calls[0].iter().any(is_undeclared) {
        return Some("the source does not declare a lane operation `convergent`");
    } else if calls.iter().flatten().any(has_token) {
        return replay.source.uses_anchor.then_some("an anchor may group the lanes in any way");
    } else if calls.iter().any(|calls| could_pair_up(replay, calls)) {
        return Some("`.sync` calls at different sites may wait for each other");
    }
    let [source, target] = calls.each_ref().map(|calls| calls.iter().max_by_key(|call| call.loop_depth).copied());
    let (source, target) = (source?, target?);
    let (inner, outer) = if source.loop_depth > target.loop_depth { (source, target) } else { (target, source) };
    let deeper = &calls[usize::from(source.loop_depth <= target.loop_depth)];
    let keeps_call = calls[0].iter().chain(&calls[1]).all(|call| call.loop_depth <= inner.loop_depth);
    if inner.loop_depth > outer.loop_depth
        && keeps_call
        && deeper.iter().all(|call| call.loop_depth < inner.loop_depth || !call.repeats)
    {
        return Some("a call moved across the exit of a loop that every lane leaves right after it");
    }
    let ([inner_loops, inner_latches], [outer_loops, outer_latches]) =
        (loop_shape(inner.function), loop_shape(outer.function));
    let has_several_latches = inner_latches > inner_loops || outer_latches > outer_loops;
    (outer.loop_depth > 0 && inner_loops != outer_loops && has_several_latches)
        .then_some("a loop was split into a nest, or a nest was fused")
}

/// Whether a lane in one call's member mask makes the same call somewhere else.
fn could_pair_up(replay: &Replay, calls: &[&Gathering]) -> bool {
    let bits = |term| replay.stage.g.small(term).unwrap_or(u64::MAX);
    calls.iter().any(|call| {
        let awaited = call.member_mask.map_or(0, bits) & !bits(call.group);
        calls.iter().any(|other| {
            other.call != call.call && bits(other.group) & bits(call.group) == 0 && bits(other.group) & awaited != 0
        })
    })
}

/// The number of loops and of back edges.
fn loop_shape(function: &Function) -> [usize; 2] {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    [loops.iter().count(), loops.iter().map(|(_, shape)| shape.latches.len()).sum()]
}
