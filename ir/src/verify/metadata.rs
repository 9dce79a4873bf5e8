use super::operations::{alignment, pointer};
use super::types::holds_floats;
use super::{Check, Verifier};
use crate::{Attachment, Constant, ConstantKind, Function, Inst, MdNode, Metadata, Op, Type, Value};

impl Verifier<'_> {
    /// `function` is given where the metadata may mention its values.
    pub(super) fn metadata(&mut self, metadata: &Metadata, function: Option<&Function>) -> Check {
        match metadata {
            Metadata::Ref(id) => require!(self.module.metadata.contains_key(id), "!{} is not defined", id.0),
            Metadata::Node(node) => self.node(node, function)?,
            Metadata::Value(Value::Const(constant)) => self.constant(constant)?,
            Metadata::Value(value) => {
                let is_local = matches!(value, Value::Param(_) | Value::Inst(_));
                require!(
                    is_local && function.is_some_and(|function| function.try_type_of(value).is_some()),
                    "metadata cannot hold this value"
                );
            }
            Metadata::Null | Metadata::String(_) | Metadata::Literal(_) => {}
        }
        Ok(())
    }

    pub(super) fn node(&mut self, node: &MdNode, function: Option<&Function>) -> Check {
        let function = function.filter(|_| node.kind.as_deref() == Some("DIArgList"));
        node.operands.iter().try_for_each(|operand| self.metadata(operand, function))
    }

    pub(super) fn attachments(&mut self, attachments: &[Attachment]) -> Check {
        attachments.iter().try_for_each(|Attachment { kind, node }| {
            require!(matches!(node, Metadata::Ref(_) | Metadata::Node(_)), "!{kind} must be a node");
            self.metadata(node, None)
        })
    }

    /// An instruction's debug records and attachments, and the form of those that affect its meaning.
    pub(super) fn inst_metadata(&mut self, function: &Function, inst: &Inst) -> Check {
        for operand in inst.debug_records.iter().flat_map(|record| &record.operands) {
            self.metadata(operand, Some(function))?;
        }
        self.attachments(&inst.metadata)?;
        for Attachment { kind, node } in &inst.metadata {
            let is_load = matches!(inst.op, Op::Load(_));
            let integers =
                || self.module.node(node).and_then(integers).ok_or_else(|| format!("!{kind} must list integers"));
            match kind.as_str() {
                "range" => {
                    require!(is_load || inst.call().is_some(), "!range applies only to loads and calls");
                    let bounds = integers()?;
                    require!(!bounds.is_empty() && bounds.len() % 2 == 0, "!range must list pairs");
                    require!(
                        bounds.iter().all(|bound| bound.ty() == inst.ty.scalar()),
                        "the bounds of !range must have the result's type"
                    );
                    require!(bounds.chunks(2).all(|pair| pair[0] != pair[1]), "the bounds of !range must differ");
                }
                "align" | "dereferenceable" | "dereferenceable_or_null" => {
                    require!(
                        is_load || kind != "align" && matches!(inst.op, Op::Cast(_)),
                        "!{kind} does not apply here"
                    );
                    let [bytes] = integers()?[..] else { return Err(format!("!{kind} must hold one integer")) };
                    require!(*bytes.ty() == Type::Int(64), "!{kind} must hold an i64");
                    pointer(&inst.ty).and(alignment(bytes.as_u64().filter(|_| kind == "align")))?;
                }
                "fpmath" => require!(holds_floats(&inst.ty), "!fpmath needs a float result"),
                "nonnull" => {
                    require!(is_load && pointer(&inst.ty).is_ok(), "!nonnull applies only to loads of pointers")
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn integers(node: &MdNode) -> Option<Vec<&Constant>> {
    let integers = node.operands.iter().map(|operand| match operand {
        Metadata::Value(Value::Const(constant)) if matches!(constant.kind(), ConstantKind::Int(_)) => Some(constant),
        _ => None,
    });
    integers.collect()
}
