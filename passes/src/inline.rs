//! Inlines direct calls. The driver visits callees first, so a copied body needs no second look.

mod byval;
mod legality;

use crate::editor::Editor;
use crate::effects::{is_debug_call, must_lead_block};
use crate::template::Template;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Attachment, BlockId, Constant, Function, Inst, InstId, Module, Op, TailKind, Type, Value};
use rustc_hash::FxHashMap;

/// How many more instructions may be copied. Calls can nest so that inlining all of them takes exponential space.
pub struct Budget(usize);

impl Budget {
    pub fn of(module: &Module) -> Self {
        Self(100_000 + 16 * module.functions.values().map(size).sum::<usize>())
    }
}

fn size(function: &Function) -> usize {
    function.order.iter().map(|&block| function.blocks[block].insts.len()).sum()
}

pub fn run(editor: &mut Editor, budget: &mut Budget) {
    let module = editor.module;
    let caller_has_tokens = legality::has_tokens(editor.function());
    let mut callees = FxHashMap::default();
    let mut unsplittable = None;
    let mut continuations = FxHashMap::default();
    // From the end, so that each split moves only the code since the last call.
    for call in editor.reachable_insts().into_iter().rev() {
        if must_lead_block(&editor[call]) {
            unsplittable = Some(editor.block_of(call));
        }
        let Some(callee) = module.callee(&editor[call]) else { continue };
        if unsplittable == Some(editor.block_of(call)) {
            continue;
        }
        let body = callees.entry(&callee.name).or_insert_with(|| legality::Body::of(module, editor.header(), callee));
        if let Some(body) =
            body.filter(|body| body.size <= budget.0 && body.fits(editor, call, callee, caller_has_tokens))
            && let Some(copies) = byval::plan(editor, call, callee)
        {
            budget.0 -= body.size;
            if continuations.is_empty() {
                gather_allocas(editor, editor.entry());
            }
            let block = editor.block_of(call);
            let args = byval::copy_arguments(editor, call, copies);
            let continuation = inline(editor, call, callee, &args);
            continuations.entry(block).or_insert(continuation);
            editor.fire("call");
        }
    }
    if !continuations.is_empty() {
        editor.rename_edges(&continuations);
        crate::cleanup::run(editor);
    }
}

/// Returns the block that holds what followed the call.
fn inline(editor: &mut Editor, call: InstId, callee: &Function, args: &[Value]) -> BlockId {
    let mut template = Template::of_function(callee);
    let location = editor[call].metadata.iter().find(|attachment| attachment.kind == "dbg");
    template.insts_mut().iter_mut().for_each(|inst| adapt(inst, location));
    let token = editor[call].bundles().next().map(|(_, operands)| operands[0].clone());

    let block = editor.block_of(call);
    let continuation = editor.split_before(call, "continue");
    let copy = template.stamp(editor, &mut block.clone(), Some(args));
    let entry = copy.block(callee.order[0]);
    editor.redirect(block, continuation, entry);
    gather_allocas(editor, entry);

    let mut results = Vec::new();
    for (id, inst) in callee.instructions().map(|(id, inst)| (copy.inst(id), inst)) {
        if inst.op == Op::Ret {
            results.extend(editor[id].operands.first().map(|result| (result.clone(), editor.block_of(id))));
            editor.insert(id, Inst::jump(continuation));
            editor.erase(id);
        } else if is_debug_call(inst) {
            editor.erase(id);
        } else if let Some(token) = token.clone().filter(|_| inst.intrinsic() == Some(Intrinsic::ConvergenceEntry)) {
            editor.replace(id, token);
        }
    }
    let result = match editor[call].ty.clone() {
        ty if ty == Type::Void || results.is_empty() => Constant::poison(ty).into(),
        ty => editor.add_phi(continuation, Inst::phi(ty, results)).into(),
    };
    editor.replace(call, result);
    continuation
}

/// The copy takes the call's source location, and loses the callee's variables.
fn adapt(inst: &mut Inst, location: Option<&Attachment>) {
    inst.debug_records.clear();
    inst.metadata.retain(|attachment| attachment.kind != "dbg" && attachment.kind != "DIAssignID");
    inst.metadata.extend(location.cloned());
    if let Op::Call(call) = &mut inst.op {
        // `tail` promises not to touch the caller's stack, and the caller is now another function.
        call.tail.take_if(|kind| *kind == TailKind::Tail);
    }
}

/// Moves a block's fixed-size allocas to the start of the function, where they are part of its frame.
fn gather_allocas(editor: &mut Editor, block: BlockId) {
    let allocas: Vec<_> = editor.insts(block).filter(|&id| legality::is_fixed_alloca(&editor[id])).collect();
    for alloca in allocas.into_iter().rev() {
        let first = editor.first_after_phis(editor.entry());
        if first != alloca {
            editor.move_before(alloca, first);
        }
    }
}
