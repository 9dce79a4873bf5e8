//! Cutting one small expression out of a function.
//!
//! The bugs that a campaign hits most often need two or three instructions, so one run of the compiler on all such
//! windows takes most hits straight to a form that has been seen before.

use super::draft::{Draft, live_instructions};
use super::{Edits, is_large};
use itertools::Itertools;
use lockstep_ir::analysis::Cfg;
use lockstep_ir::{Function, Inst, InstId, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

/// Windows grow while there are no more than this many of one size.
const MOST_OF_A_SIZE: usize = 256;
const LARGEST: usize = 4;

pub fn windows(module: &Module, function: &Function, edits: &mut Edits) {
    if is_large(function) {
        return;
    }
    let cfg = Cfg::new(function);
    let live = live_instructions(module, function, |_| false);
    let fits = |id: &InstId| {
        let inst = &function.insts[*id];
        live.contains(id) && !inst.is_terminator() && !matches!(inst.op, Op::Phi | Op::Alloca { .. })
    };
    let blocks = cfg.reverse_post_order().iter();
    let order: Vec<_> = blocks.flat_map(|&block| &function.blocks[block].insts).copied().filter(fits).collect();
    let position: FxHashMap<_, _> = order.iter().enumerate().map(|(position, &id)| (id, position)).collect();
    let inputs = |at: usize| {
        let operands = function.insts[order[at]].operands.iter().filter_map(Value::as_inst);
        operands.filter_map(|id| position.get(&id).copied())
    };
    let mut propose = |window: &[usize]| {
        let window: Vec<_> = window.iter().map(|&at| order[at]).collect();
        edits.add(move |draft| keep_only(draft, &window));
    };

    let mut level: Vec<_> = (0..order.len()).map(|at| vec![at]).collect();
    for size in 1..=LARGEST {
        level.iter().for_each(|window| propose(window));
        let grown = level.iter().flat_map(|window| {
            let outside = window.iter().flat_map(|&at| inputs(at)).filter(|at| !window.contains(at));
            outside.map(|added| window.iter().copied().chain([added]).sorted().collect())
        });
        level = grown.unique().collect();
        if size > 1 && level.len() > MOST_OF_A_SIZE {
            break;
        }
    }

    // Then each value with all that it is computed from.
    let mut cones = Vec::<Vec<usize>>::new();
    for at in 0..order.len() {
        cones.push(inputs(at).flat_map(|input| &cones[input]).copied().chain([at]).sorted().dedup().collect());
    }
    cones.iter().sorted_by_key(|cone| cone.len()).for_each(|cone| propose(cone));
}

/// Makes `window` the whole function, which returns its last value.
fn keep_only(draft: &mut Draft, window: &[InstId]) -> Option<()> {
    let last = *window.last()?;
    let function = &mut draft.function;
    let entry = function.order[0];
    function.order.truncate(1);
    function.blocks[entry].insts = window.to_vec();
    function.append(entry, Inst::ret(None));
    let result = (function.insts[last].ty != Type::Void).then_some(last.into());
    draft.return_instead(result)
}
