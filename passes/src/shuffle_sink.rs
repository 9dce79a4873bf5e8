//! Moves operators with a constant operand from after `WaveShuffleIndex` calls to before them, where one copy serves
//! all the shuffles of a value, and merges shuffles that are equal.
//!
//! From each use of a shuffle runs a chain of operators with one use each. An operator `f` in it can move if it is
//! defined on every lane's value and distributes over the anchors, the operators between it and the shuffle:
//! `f(shuffle(a) + b)` becomes `shuffle(f(a)) + f(b)`. Chains that agree on `a`, `f` and every `b` form a group, which
//! moves if that adds no more instructions than it removes.

mod chain;
mod merge;

use crate::editor::{Editor, Flow, Use};
use crate::effects::value_attrs;
use crate::planted::Bug;
use chain::{Candidate, Key};
use lockstep_ir::{Attrs, BinaryOp, Flags, Inst, InstId, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::hash::Hash;

pub fn run(editor: &mut Editor) {
    editor.remove_unreachable();
    let shuffles = find_shuffles(editor);
    if shuffles.is_empty() {
        return;
    }
    let flow = editor.flow();
    let fixed = shuffles.into_iter().filter(|&id| editor[id].args()[1..].iter().all(|arg| arg.as_const().is_some()));
    let mut families: VecDeque<_> = group_by(fixed.map(|id| (editor[id].operands[0].clone(), id))).into();
    while let Some(family) = families.pop_front() {
        families.extend(sink_family(editor, &flow, &family));
    }
    merge::run(editor, &flow);
}

/// The shuffles that nothing but their operands ties down: no token, and no promise about a value.
fn find_shuffles(editor: &mut Editor) -> Vec<InstId> {
    let mut insts = editor.reachable_insts();
    insts.retain(|&id| {
        let inst = &editor[id];
        editor.module.lane_call(inst).is_some_and(|row| row.name == "genx.GenISA.WaveShuffleIndex")
            && inst.bundles().next().is_none()
            && value_attrs(editor.module, inst).all(|attrs: &Attrs| attrs.iter().all(is_harmless))
            && inst.flags.is_empty()
            && inst.attachment("range").is_none()
            && inst.ty == editor.type_of(&inst.operands[0])
    });
    insts
}

fn is_harmless(attr: &lockstep_ir::Attr) -> bool {
    matches!(attr, lockstep_ir::Attr::Word(word) if matches!(word.as_str(), "zeroext" | "signext" | "immarg"))
}

/// The items of each key, in the order in which the keys first appear.
fn group_by<K: Hash + Eq, T>(items: impl IntoIterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for (key, item) in items {
        let position = *positions.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(item);
    }
    groups
}

/// Moves each group among the shuffles of one value. Returns the new shuffles of each, for a further look.
fn sink_family(editor: &mut Editor, flow: &Flow, shuffles: &[InstId]) -> Vec<Vec<InstId>> {
    let starts = shuffles.iter().filter(|&&id| editor.is_present(id)).flat_map(|&id| editor.uses(id));
    let mut groups = group_by::<Key, _>(starts.flat_map(|start| chain::candidates(editor, start)));
    groups.sort_by_key(|group| group[0].anchors.len());
    let mut changed = FxHashSet::default();
    let mut families = Vec::new();
    for mut group in groups {
        group.retain(|member| member.insts().all(|id| !changed.contains(&id)));
        let Some(first) = group.first() else { continue };
        let copies = 1 + first.others().filter(|&other| editor.operand(other).as_const().is_none()).count();
        if group.len() >= copies.max(2) {
            changed.extend(group.iter().flat_map(Candidate::insts));
            families.push(sink_group(editor, flow, &group));
        }
    }
    families
}

fn sink_group(editor: &mut Editor, flow: &Flow, group: &[Candidate]) -> Vec<InstId> {
    let first = &group[0];
    let (operator_flags, anchor_flags) = shared_flags(editor, group);
    let operator = Inst::new(
        editor[first.moved.user].op.clone(),
        editor[first.moved.user].ty.clone(),
        editor[first.moved.user].operands.clone(),
    );
    let apply = |value: &Value| {
        let mut copy = Inst { flags: operator_flags, ..operator.clone() };
        copy.operands[first.moved.index] = value.clone();
        copy
    };

    let shared = group.iter().flat_map(Candidate::others).map(|other| (editor.operand(other).clone(), other));
    for others in group_by(shared) {
        let value = editor.operand(others[0]).clone();
        let moved = crate::cleanup::fold_constants(&apply(&value)).unwrap_or_else(|| {
            let place =
                merge::place_above(editor, flow, others.iter().map(|other| other.user), std::slice::from_ref(&value));
            editor.insert(place, apply(&value)).into()
        });
        for other in others {
            editor.set_operand(other, moved.clone());
            editor.update(other.user, |anchor| anchor.flags = anchor_flags);
        }
    }

    let old: Vec<_> = group.iter().filter_map(|member| editor.operand(member.start()).as_inst()).collect();
    let source = editor[old[0]].operands[0].clone();
    let place = merge::place_above(editor, flow, old.iter().copied(), std::slice::from_ref(&source));
    let moved = editor.insert(place, apply(&source));
    let mut shuffles = Vec::new();
    for (member, &old) in group.iter().zip(&old) {
        let shuffle =
            editor.insert(editor.next(old), Inst { debug_records: Default::default(), ..editor[old].clone() });
        editor.set_operand(Use { user: shuffle, index: 0 }, moved.into());
        editor.set_operand(member.start(), shuffle.into());
        editor.replace(member.moved.user, editor.operand(member.moved).clone());
        match editor.use_count(old) {
            0 => editor.erase(old),
            _ => editor.fire("split"),
        }
        shuffles.push(shuffle);
    }
    editor.fire(if group.iter().all(|member| member.anchors.is_empty()) { "commute" } else { "distribute" });
    shuffles
}

/// The flags of the moved operator's copies, and of the anchors that it crosses.
fn shared_flags(editor: &Editor, group: &[Candidate]) -> (Flags, Flags) {
    if Bug::FlagsOfFirstChain.is_planted() {
        return (editor[group[0].moved.user].flags, Flags::empty());
    }
    let common = group.iter().fold(Flags::all(), |flags, member| flags & editor[member.moved.user].flags);
    let mut anchors = group.iter().flat_map(|member| &member.anchors).map(|at| &editor[at.user]).peekable();
    if anchors.peek().is_none() {
        return (common, Flags::empty());
    }
    // No term of an unsigned sum exceeds the sum, so if scaling the sum does not wrap, nothing does.
    let sums = anchors.all(|anchor| anchor.op == Op::Binary(BinaryOp::Add) && anchor.flags.contains(Flags::NUW));
    let kept = if sums { common & Flags::NUW } else { Flags::empty() };
    (kept, kept)
}
