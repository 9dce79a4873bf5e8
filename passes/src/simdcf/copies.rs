//! Gives a use that the EM register cannot serve a copy, made while the register holds that mask.

use super::lower;
use super::placement::{branch, first_code};
use super::results::{Site, code_after};
use crate::editor::{Editor, Flow, Use};
use crate::planted::Bug;
use lockstep_ir::analysis::simdcf::simd_op;
use lockstep_ir::intrinsics::mangle_type;
use lockstep_ir::lane_ops::SimdOp;
use lockstep_ir::{Constant, Inst, InstId, Name, Op, Value};
use rustc_hash::FxHashMap;

/// None if the mask of a join that branches is needed after its two sides have met.
pub fn serve(editor: &mut Editor, sites: &[Site], mut pending: Vec<Use>) -> Option<()> {
    let flow = editor.flow();
    let sites: FxHashMap<_, _> = sites.iter().map(|site| (site.em, site)).collect();
    let mut copies = FxHashMap::default();
    pending.reverse();
    while let Some(at) = pending.pop() {
        let mask = editor.operand(at).clone();
        let source = match mask.as_inst().and_then(|id| sites.get(&id)) {
            Some(site) => source_after_site(editor, &flow, site, at)?,
            None => match mask {
                Value::Param(_) => Source::ReadBefore(editor.first_after_phis(editor.entry())),
                Value::Inst(id) if editor[id].op == Op::Phi => source_for_phi(editor, id),
                Value::Inst(id) => Source::ReadAfter(id),
                _ => continue,
            },
        };
        let copy =
            copies.entry((mask.clone(), source.kind())).or_insert_with(|| make(editor, mask, source, &mut pending));
        editor.set_operand(at, copy.clone());
    }
    Some(())
}

/// Where a copy comes from.
#[derive(Clone, Copy)]
enum Source {
    /// A `get.em` before this instruction.
    ReadBefore(InstId),
    ReadAfter(InstId),
    /// The edge that is taken when no channel is on.
    AllOff,
    /// A second phi, of copies, where nothing may come between a phi and a join.
    ClonedPhi(InstId),
    /// The operands of this goto.
    Computed(InstId),
}

impl Source {
    fn kind(self) -> std::mem::Discriminant<Self> {
        std::mem::discriminant(&self)
    }
}

fn source_for_phi(editor: &Editor, phi: InstId) -> Source {
    let code = first_code(editor, editor.block_of(phi));
    // An empty block may lie between a goto and its join.
    let leads_to_join = simd_op(editor.module, &editor[code]) == Some(SimdOp::Join) || editor[code].blocks.len() == 1;
    if leads_to_join {
        Source::ClonedPhi(phi)
    } else {
        Source::ReadBefore(editor.first_after_phis(editor.block_of(phi)))
    }
}

fn source_after_site(editor: &Editor, flow: &Flow, site: &Site, at: Use) -> Option<Source> {
    let computed = site.is_goto.then_some(Source::Computed(site.call));
    let Some([target, fall_through]) = branch(editor, site).filter(|[target, other]| target != other) else {
        return computed.or(Some(Source::ReadBefore(code_after(editor, site.call))));
    };
    let is_behind = |side| {
        let is_on_edge = editor.block_of_use(at) == editor.block_of(site.call) && editor.block_of(at.user) == side;
        (is_on_edge, flow.cfg.predecessors(side).len() == 1 && flow.dominators.dominates(side, editor.block_of_use(at)))
    };
    // A narrower goto leaves the other channels as they were.
    let is_full_width = editor[site.em].ty.lanes() == Some(lower::channels(editor, site.call));
    match (is_behind(target), is_behind(fall_through)) {
        ((true, _) | (_, true), _) if is_full_width => Some(Source::AllOff),
        (_, (_, true)) if Bug::MaskCopyIsAlwaysZero.is_planted() => Some(Source::AllOff),
        (_, (_, true)) if editor.phis(fall_through).is_empty() => {
            Some(Source::ReadBefore(editor.first_after_phis(fall_through)))
        }
        _ => computed,
    }
}

/// Adds to `pending` the uses of masks that the copy itself makes.
fn make(editor: &mut Editor, mask: Value, source: Source, pending: &mut Vec<Use>) -> Value {
    let ty = editor.type_of(&mask);
    let place = match source {
        Source::ReadBefore(place) => place,
        Source::ReadAfter(id) => editor.next(id),
        Source::AllOff => {
            editor.fire("zero-mask");
            return Constant::zero(ty).into();
        }
        Source::ClonedPhi(phi) => {
            let clone = editor.insert(editor.next(phi), Inst { name: None, ..editor[phi].clone() });
            pending.extend(editor.operand_uses(clone));
            editor.fire("clone-phi");
            return clone.into();
        }
        Source::Computed(goto) => {
            let before = editor[goto].operands[0].clone();
            let after = lower::mask_after_goto(editor, goto);
            pending.extend(after.as_inst().filter(|_| before.as_const().is_none()).map(|user| Use { user, index: 0 }));
            editor.fire("compute-mask");
            return after;
        }
    };
    let name = Name::new(format!("llvm.genx.simdcf.get.em.{}", mangle_type(&ty)));
    let copy = editor.before(place).call(name, ty, vec![mask]);
    let name = editor.new_name("getEM");
    copy.as_inst().into_iter().for_each(|id| editor.update(id, |call| call.name = Some(name.clone())));
    editor.fire("get-em");
    copy
}
