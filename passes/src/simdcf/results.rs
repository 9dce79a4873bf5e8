//! Takes the results of gotos and joins apart: one `extractvalue` for each field, right after the call.

use crate::editor::Editor;
use lockstep_ir::analysis::simdcf::{EM_FIELD, Interfaces, RM_FIELD, extracted, flag_field, is_filler, simd_op};
use lockstep_ir::lane_ops::SimdOp;
use lockstep_ir::{Inst, InstId, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A goto or join with its extracts.
#[derive(Clone, Copy)]
pub struct Site {
    pub call: InstId,
    pub is_goto: bool,
    pub em: InstId,
    pub rm: Option<InstId>,
    pub flag: Option<InstId>,
}

impl Site {
    /// The call and its extracts.
    pub fn insts(&self) -> impl Iterator<Item = InstId> + use<> {
        [self.call, self.em].into_iter().chain(self.rm).chain(self.flag)
    }
}

/// Returns the gotos and joins in reverse post-order.
pub fn take_apart(editor: &mut Editor, callees: &Interfaces) -> Vec<Site> {
    let insts = editor.reachable_insts();
    let flag_of = |id: InstId| simd_op(editor.module, &editor[id]).and_then(|op| Some((id, op, flag_field(op)?)));
    let calls: Vec<_> = insts.iter().copied().filter_map(flag_of).collect();
    for call in insts {
        if let Some(Some(&[field])) =
            editor[call].callee().and_then(|name| callees.get(name)).map(|to| to.result.as_deref())
        {
            gather(editor, call, field);
        }
    }
    split_whole_uses(editor, calls.iter().map(|&(call, ..)| call).collect());
    let site = |(call, op, flag)| {
        let is_goto = op == SimdOp::Goto;
        let (em, rm) = (extract(editor, call, EM_FIELD), is_goto.then(|| extract(editor, call, RM_FIELD)));
        Site { call, is_goto, em, rm, flag: gather(editor, call, flag) }
    };
    calls.into_iter().map(site).collect()
}

/// The first instruction after a call that gives code.
pub fn code_after(editor: &Editor, call: InstId) -> InstId {
    let mut id = editor.next(call);
    while is_filler(&editor[id]) || extracted(&editor[id]).is_some_and(|(from, _)| from == call) {
        id = editor.next(id);
    }
    id
}

/// Merges the extracts of one field into one next to the call.
fn gather(editor: &mut Editor, call: InstId, field: u32) -> Option<InstId> {
    let users = editor.uses(call).into_iter().map(|at| at.user);
    let extracts: Vec<_> = users.filter(|&user| extracted(&editor[user]) == Some((call, field))).collect();
    let code = code_after(editor, call);
    let is_next = |&id: &InstId| editor.block_of(id) == editor.block_of(call) && editor.rank(id) < editor.rank(code);
    let kept = extracts.iter().copied().find(is_next).or_else(|| extracts.first().copied())?;
    if !is_next(&kept) {
        editor.move_before(kept, code);
        editor.fire("move-extract");
    }
    for duplicate in extracts.into_iter().filter(|&id| id != kept) {
        editor.replace(duplicate, kept.into());
        editor.fire("merge-extracts");
    }
    Some(kept)
}

/// The extract of a field, which is added if it is missing.
fn extract(editor: &mut Editor, call: InstId, field: u32) -> InstId {
    gather(editor, call, field).unwrap_or_else(|| {
        let mut extract = extract_inst(editor, call.into(), field);
        let name = match (field, &extract.ty) {
            (EM_FIELD, _) => "missingEMEV",
            (_, Type::Vector(..)) => "missingRMEV",
            _ => "missingCondEV",
        };
        extract.name = Some(editor.new_name(name));
        editor.fire("missing-extract");
        editor.insert(code_after(editor, call), extract)
    })
}

fn extract_inst(editor: &Editor, whole: Value, field: u32) -> Inst {
    let ty = editor.module.member(&editor.type_of(&whole), field.into()).cloned().expect("the struct has the field");
    Inst::new(Op::ExtractValue([field].into()), ty, [whole])
}

/// Replaces each phi of whole results by phis of fields, and gives any other user of a whole result a new struct.
fn split_whole_uses(editor: &mut Editor, calls: Vec<InstId>) {
    let mut wholes = calls.clone();
    let mut fields = Fields { wholes: calls.into_iter().collect(), made: FxHashMap::default(), unfilled: Vec::new() };
    let mut readers = Vec::new();
    for position in 0.. {
        let Some(&whole) = wholes.get(position) else { break };
        for at in editor.uses(whole) {
            match editor[at.user].op {
                Op::Phi => wholes.extend(fields.wholes.insert(at.user).then_some(at.user)),
                Op::ExtractValue(_) if editor[whole].op != Op::Phi => {}
                _ => readers.push((at, whole)),
            }
        }
    }
    for (at, whole) in readers {
        if let Some((_, field)) = extracted(&editor[at.user]) {
            let value = fields.get(editor, whole, field);
            editor.replace(at.user, value);
        } else {
            let ty = editor[whole].ty.clone();
            let count = editor.module.resolve(&ty).parts().count() as u32;
            let parts: Vec<_> = (0..count).map(|field| fields.get(editor, whole, field)).collect();
            let rebuilt = editor.before(at.user).structure(&ty, parts);
            editor.set_operand(at, rebuilt);
            editor.fire("rebuild-struct");
        }
    }
    fields.fill_phis(editor);
    for whole in wholes {
        if editor[whole].op == Op::Phi {
            editor.erase(whole);
            editor.fire("split-struct-phi");
        }
    }
}

struct Fields {
    /// The calls, and the phis that their results reach.
    wholes: FxHashSet<InstId>,
    made: FxHashMap<(InstId, u32), InstId>,
    unfilled: Vec<(InstId, u32)>,
}

impl Fields {
    fn get(&mut self, editor: &mut Editor, whole: InstId, field: u32) -> Value {
        let made = self.made.entry((whole, field)).or_insert_with(|| {
            if editor[whole].op != Op::Phi {
                return extract(editor, whole, field);
            }
            self.unfilled.push((whole, field));
            let phi = Inst::phi(extract_inst(editor, whole.into(), field).ty, []);
            editor.insert(whole, Inst { name: editor[whole].name.clone(), ..phi })
        });
        (*made).into()
    }

    fn fill_phis(&mut self, editor: &mut Editor) {
        while let Some((whole, field)) = self.unfilled.pop() {
            let Inst { operands, blocks, .. } = editor[whole].clone();
            let mut by_block = FxHashMap::default();
            for (value, from) in operands.into_iter().zip(blocks) {
                let part = by_block.entry(from).or_insert_with(|| match value {
                    Value::Inst(id) if self.wholes.contains(&id) => self.get(editor, id, field),
                    Value::Const(constant) if constant.parts().len() > field as usize => {
                        constant.parts()[field as usize].clone().into()
                    }
                    _ => editor.insert(editor.terminator(from), extract_inst(editor, value, field)).into(),
                });
                editor.add_incoming(self.made[&(whole, field)], part.clone(), from);
            }
        }
    }
}
