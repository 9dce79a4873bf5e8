//! Lowers each switch to a binary search over its ranges of cases.
//!
//! The search knows the bounds of the value at each node, so it leaves out comparisons that cannot fail. The default
//! can thus lose its last edge; whatever that makes unreachable goes, and its phi entries with it.

use crate::editor::Editor;
use crate::effects::has_convergent_calls;
use crate::planted::Bug;
use lockstep_ir::{BigUint, BinaryOp, BlockId, ConstantKind, Inst, InstId, IntPredicate, Name, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn run(editor: &mut Editor) {
    if editor.remove_unreachable() {
        editor.fire("unreachable");
    }
    let (module, loops) = (editor.module, editor.flow().loops);
    let is_convergent = has_convergent_calls(module, editor.function());
    let mut edges = Edges::default();
    let mut lowered = FxHashSet::default();
    for block in editor.blocks() {
        let switch = editor.terminator(block);
        if editor[switch].op == Op::Switch {
            // Without an edge that is never taken, blocks may fall out of their loop, and other lanes meet there.
            let keeps_default = is_convergent && loops.innermost(block).is_some();
            lower(editor, switch, keeps_default, &mut edges);
            lowered.insert(block);
            editor.fire("switch");
        }
    }
    if !lowered.is_empty() {
        if Bug::LeavesStalePhiEntries.is_planted() {
            return;
        }
        update_phis(editor, &lowered, &edges);
        if editor.remove_unreachable() {
            editor.fire("unreachable");
        }
    }
}

/// For a switch's block and one of its targets, where the edges to that target now start.
type Edges = FxHashMap<(BlockId, BlockId), Vec<BlockId>>;

/// The values from `low` to `high`, unsigned and inclusive.
#[derive(Clone)]
struct Range {
    low: BigUint,
    high: BigUint,
}

struct Case {
    values: Range,
    target: BlockId,
}

fn lower(editor: &mut Editor, switch: InstId, keeps_default: bool, edges: &mut Edges) {
    let Inst { operands, blocks, metadata, .. } = editor[switch].clone();
    let (origin, value) = (editor.block_of(switch), &operands[0]);
    let is_unreachable = editor[editor.first_after_phis(blocks[0])].op == Op::Unreachable;
    let mut cases = sorted_cases(&operands[1..], &blocks[1..]);
    cases.retain(|case| case.target != blocks[0]);
    let default = (!is_unreachable || cases.is_empty()).then_some(blocks[0]);
    let width = editor.type_of(value).int_width().unwrap_or_default();
    // One more value than the type has leaves a comparison, and so an edge to the default, above the last case.
    let highest = (BigUint::from(1u8) << width) - u8::from(!keeps_default);

    let mut last_block = origin;
    let mut pending = vec![(origin, &cases[..], Range { low: BigUint::ZERO, high: highest })];
    while let Some((block, cases, bounds)) = pending.pop() {
        let mut branch = Inst::jump(blocks[0]);
        branch.metadata.extend(metadata.iter().filter(|at| at.kind == "dbg" || at.kind == "llvm.loop").cloned());
        let branch = if block == origin { editor.insert(switch, branch) } else { editor.append(block, branch) };
        let (mut condition, mut targets, mut exits) = (None, Vec::new(), Vec::new());
        match (sure_target(cases, &bounds, default), cases) {
            (Some(target), _) => exits.push(target),
            (None, [case]) => {
                condition = Some(contains(editor, branch, value, &case.values, &bounds));
                exits.extend([case.target, blocks[0]]);
            }
            _ => {
                let (below, above) = cases.split_at(cases.len() / 2);
                let pivot = &above[0].values.low;
                condition = Some(editor.before(branch).compare_with(IntPredicate::Ult, value.clone(), pivot.clone()));
                let lower = Range { low: bounds.low, high: pivot - 1u8 };
                for (cases, bounds) in [(below, lower), (above, Range { low: pivot.clone(), high: bounds.high })] {
                    let sure = sure_target(cases, &bounds, default);
                    exits.extend(sure);
                    targets.push(sure.unwrap_or_else(|| {
                        last_block = editor.add_block(last_block, Some(Name::new("switch.test")));
                        pending.push((last_block, cases, bounds));
                        last_block
                    }));
                }
            }
        }
        exits.iter().for_each(|&target| edges.entry((origin, target)).or_default().push(block));
        editor.update(branch, |branch| {
            branch.operands.extend(condition);
            branch.blocks = if targets.is_empty() { exits } else { targets }.into();
        });
    }
    editor.erase(switch);
}

/// The cases in order, with neighbours that share a target joined.
fn sorted_cases(values: &[Value], targets: &[BlockId]) -> Vec<Case> {
    let mut singles: Vec<_> = (values.iter().zip(targets))
        .filter_map(|(value, &target)| match value.as_const()?.kind() {
            ConstantKind::Int(bits) => Some((bits, target)),
            _ => None,
        })
        .collect();
    singles.sort_unstable();
    let mut cases: Vec<Case> = Vec::new();
    for (value, target) in singles {
        match cases.last_mut() {
            Some(last) if last.target == target && &last.values.high + 1u8 == *value => last.values.high += 1u8,
            _ => cases.push(Case { values: Range { low: value.clone(), high: value.clone() }, target }),
        }
    }
    cases
}

/// Where every value within the bounds leads, if that needs no test. Without a default, only cases occur.
fn sure_target(cases: &[Case], bounds: &Range, default: Option<BlockId>) -> Option<BlockId> {
    match cases {
        [] => default,
        [Case { values, target }] => {
            (default.is_none() || values.low == bounds.low && values.high == bounds.high).then_some(*target)
        }
        _ => None,
    }
}

fn contains(editor: &mut Editor, before: InstId, value: &Value, range: &Range, bounds: &Range) -> Value {
    let (mut build, value) = (editor.before(before), value.clone());
    if range.low == range.high {
        build.compare_with(IntPredicate::Eq, value, range.low.clone())
    } else if range.low == bounds.low {
        build.compare_with(IntPredicate::Ule, value, range.high.clone())
    } else {
        let offset = build.binary_with(BinaryOp::Sub, value, range.low.clone());
        build.compare_with(IntPredicate::Ule, offset, &range.high - &range.low)
    }
}

fn update_phis(editor: &mut Editor, lowered: &FxHashSet<BlockId>, edges: &Edges) {
    for block in editor.blocks() {
        for phi in editor.phis(block) {
            let mut seen = FxHashSet::default();
            let mut entries = Vec::new();
            for (value, &from) in editor[phi].operands.iter().zip(&editor[phi].blocks) {
                if !lowered.contains(&from) {
                    entries.push((value.clone(), from));
                } else if seen.insert(from) {
                    // An entry whose edge is gone stays for now, and goes with the unreachable blocks.
                    let starts = edges.get(&(from, block)).map_or(std::slice::from_ref(&from), Vec::as_slice);
                    entries.extend(starts.iter().map(|&start| (value.clone(), start)));
                }
            }
            editor.update(phi, |phi| (phi.operands, phi.blocks) = entries.into_iter().unzip());
        }
    }
}
