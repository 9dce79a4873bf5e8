//! What each loop does: the memory that it writes, whether lanes may stop in it, and what it is sure to run.

use crate::editor::{Editor, Flow};
use crate::effects::{is_debug_call, may_stop, memory_access};
use lockstep_ir::analysis::LoopId;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Access, BlockId, Inst, InstId, Op, SecondaryMap, Value};
use rustc_hash::FxHashSet;

/// A loop that writes more objects than this counts as writing anything.
const MOST_OBJECTS: usize = 16;
/// How many address computations back an object is looked for.
const DEPTH: usize = 8;

#[derive(Default)]
pub struct Summaries {
    loops: SecondaryMap<LoopId, Summary>,
    /// The instructions that run in the first iteration of their loop, whatever happens.
    certain: FxHashSet<InstId>,
    /// The loops that are entered in the first iteration of their parent, whatever happens.
    certain_loops: FxHashSet<LoopId>,
}

#[derive(Clone, Default)]
struct Summary {
    may_stop: bool,
    writes_anything: bool,
    written: Vec<Value>,
}

impl Summary {
    fn write(&mut self, object: Option<Value>) {
        match object {
            Some(object) if self.written.contains(&object) => {}
            Some(object) if self.written.len() < MOST_OBJECTS => self.written.push(object),
            _ => self.writes_anything = true,
        }
    }
}

impl Summaries {
    pub fn new(editor: &Editor, flow: &Flow) -> Self {
        let mut summaries = Self::default();
        for &block in flow.cfg.reverse_post_order() {
            let Some(summary) = flow.loops.innermost(block).map(|id| &mut summaries.loops[id]) else { continue };
            for inst in editor.insts(block).map(|id| &editor[id]) {
                summary.may_stop |= may_stop(editor.module, inst);
                let access = memory_access(editor.module, inst);
                if access.contains(Access::WRITE) && !is_debug_call(inst) && inst.intrinsic() != Some(Intrinsic::Assume)
                {
                    summary.write(accessed_object(editor, inst).filter(|_| access == Access::WRITE));
                }
            }
        }
        for (id, inner) in flow.loops.iter().rev() {
            summaries.find_certain(editor, flow, id);
            if let Some(parent) = inner.parent {
                let Summary { may_stop, writes_anything, written } = summaries.loops[id].clone();
                let outer = &mut summaries.loops[parent];
                outer.may_stop |= may_stop;
                outer.writes_anything |= writes_anything;
                written.into_iter().for_each(|object| outer.write(Some(object)));
            }
        }
        summaries
    }

    pub fn may_stop(&self, id: LoopId) -> bool {
        self.loops[id].may_stop
    }

    /// Whether the loop may write what the instruction reads.
    pub fn may_overwrite(&self, editor: &Editor, id: LoopId, reader: &Inst) -> bool {
        let Summary { writes_anything, written, .. } = &self.loops[id];
        *writes_anything
            || !written.is_empty() && accessed_object(editor, reader).is_none_or(|object| written.contains(&object))
    }

    pub fn is_certain(&self, id: InstId) -> bool {
        self.certain.contains(&id)
    }

    pub fn is_certain_loop(&self, id: LoopId) -> bool {
        self.certain_loops.contains(&id)
    }

    /// Sweeps the first iteration until it may leave, repeat, stop or spin. A block that is alone on the frontier
    /// lies on every path.
    fn find_certain(&mut self, editor: &Editor, flow: &Flow, id: LoopId) {
        let ordered = |block: BlockId| (flow.cfg.position(block), block);
        let mut frontier = std::collections::BTreeSet::from([ordered(flow.loops[id].header)]);
        while let Some((position, block)) = frontier.pop_first() {
            if let Some(inner) = flow.loops.headed_by(block).filter(|&inner| inner != id) {
                self.certain_loops.extend(frontier.is_empty().then_some(inner));
                return;
            }
            for inst in editor.insts(block) {
                if may_stop(editor.module, &editor[inst]) {
                    return;
                }
                self.certain.extend(frontier.is_empty().then_some(inst));
            }
            for &next in editor.successors(block) {
                if !flow.loops.contains(id, next) || flow.cfg.position(next) <= position {
                    return;
                }
                frontier.insert(ordered(next));
            }
        }
    }
}

/// The object that a load or store is based on, if it is one that no other such object overlaps.
fn accessed_object(editor: &Editor, inst: &Inst) -> Option<Value> {
    let mut pointer = matches!(inst.op, Op::Load(_) | Op::Store(_)).then(|| inst.operands.last())??;
    for _ in 0..DEPTH {
        let is_distinct = match pointer {
            Value::Inst(id) if matches!(editor[*id].op, Op::GetElementPtr(_)) => {
                pointer = &editor[*id].operands[0];
                continue;
            }
            Value::Inst(id) => matches!(editor[*id].op, Op::Alloca { .. }),
            Value::Param(index) => editor.header().params[*index as usize].attrs.has("noalias"),
            // Declarations of shared memory without a size all start at one address.
            _ => editor.module.variables.get(pointer.as_global()?)?.initializer.is_some(),
        };
        return is_distinct.then(|| pointer.clone());
    }
    None
}
