//! Sinks what only the code after a loop needs, and hoists what does not change within it.
//!
//! A convergent call may cross a loop's boundary if the same lanes run it on both sides: the loop's exits are uniform,
//! and so is every branch in the loop that decides whether the call is reached. A plain shuffle may be hoisted out of
//! any loop, since more lanes only turn poison reads into values.

mod hoist;
mod sink;
mod summary;

use crate::editor::{Editor, Flow};
use crate::effects::{has_convergent_calls, is_convergent, is_removable, memory_access};
use crate::planted::Bug;
use lockstep_ir::analysis::{LoopId, Uniformity};
use lockstep_ir::{BlockId, Inst, Module, Op, Type};
use summary::Summaries;

pub fn run(editor: &mut Editor) {
    editor.remove_unreachable();
    let (module, flow) = (editor.module, editor.flow());
    if flow.loops.is_empty() {
        return;
    }
    let function = editor.function();
    let uniformity =
        has_convergent_calls(module, function).then(|| Uniformity::new(module, function, &flow.cfg, &flow.loops));
    let facts = Facts { summaries: Summaries::new(editor, &flow), flow, uniformity };
    sink::run(editor, &facts);
    hoist::run(editor, &facts);
}

struct Facts {
    flow: Flow,
    summaries: Summaries,
    uniformity: Option<Uniformity>,
}

impl Facts {
    /// Whether the lanes that enter the loop all run `block` together in each iteration, or none of them does.
    fn keeps_lanes(&self, id: LoopId, block: BlockId) -> bool {
        let is_uniform = |uniformity: &Uniformity| uniformity.keeps_lanes(&self.flow.loops, id, block);
        !self.summaries.may_stop(id) && self.uniformity.as_ref().is_some_and(is_uniform)
            || Bug::HoistsConvergentCalls.is_planted()
    }
}

/// What an instruction that can move at all depends on besides its operands.
#[derive(Clone, Copy)]
struct Mobility {
    reads_memory: bool,
    is_convergent: bool,
}

fn mobility(module: &Module, inst: &Inst) -> Option<Mobility> {
    let is_pinned = match &inst.op {
        Op::Phi | Op::Alloca { .. } => true,
        Op::Load(access) => access.atomic.is_some(),
        Op::Call(call) => !call.bundles.is_empty() || matches!(inst.ty, Type::Token | Type::Void),
        _ => false,
    };
    (!is_pinned && is_removable(module, inst)).then(|| Mobility {
        reads_memory: !memory_access(module, inst).is_empty(),
        is_convergent: is_convergent(module, inst),
    })
}
