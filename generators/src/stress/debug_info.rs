//! Debug information for a finished function: a subprogram, a line for each instruction and a variable for each value.

use crate::builder::{i32_value, is_plain};
use crate::dialect::{attachment, text, tuple};
use crate::emit::loops::next_node;
use crate::target::Target;
use lockstep_ir::intrinsics::{Intrinsic, mangle_type};
use lockstep_ir::{DebugRecord, Function, Inst, MdNode, Metadata, Module, Op, Type, Value};
use std::sync::Arc;

type Fields = Vec<(&'static str, Metadata)>;

fn literal(spelling: impl ToString) -> Metadata {
    Metadata::Literal(spelling.to_string().into())
}

fn quoted(contents: impl std::fmt::Display) -> Metadata {
    literal(format!("\"{contents}\""))
}

fn specialized(kind: &str, fields: Fields) -> MdNode {
    let (labels, operands) = fields.into_iter().map(|(label, operand)| (label.into(), operand)).unzip();
    MdNode { distinct: false, kind: Some(kind.into()), operands, labels }
}

fn node(kind: &str, fields: Fields) -> Metadata {
    Metadata::Node(Arc::new(specialized(kind, fields)))
}

fn numbered(module: &mut Module, node: MdNode) -> Metadata {
    let id = next_node(module);
    module.metadata.insert(id, node);
    Metadata::Ref(id)
}

fn distinct(module: &mut Module, kind: &str, fields: Fields) -> Metadata {
    numbered(module, MdNode { distinct: true, ..specialized(kind, fields) })
}

fn file() -> Metadata {
    node("DIFile", vec![("filename", quoted("kernel.cl")), ("directory", quoted("/src"))])
}

/// The module's compile unit, which the first call creates.
fn compile_unit(module: &mut Module) -> Metadata {
    if let Some((_, units)) = module.named_metadata.iter().find(|(name, _)| name == "llvm.dbg.cu") {
        return units[0].clone();
    }
    let fields =
        vec![("language", literal("DW_LANG_OpenCL")), ("file", file()), ("emissionKind", literal("FullDebug"))];
    let unit = distinct(module, "DICompileUnit", fields);
    let operands = vec![Metadata::Value(i32_value(2)), text("Debug Info Version"), Metadata::Value(i32_value(3))];
    let version = numbered(module, MdNode { distinct: false, kind: None, operands, labels: Vec::new() });
    module
        .named_metadata
        .extend([("llvm.dbg.cu".into(), vec![unit.clone()]), ("llvm.module.flags".into(), vec![version])]);
    unit
}

fn source_type(module: &Module, target: &Target, ty: &Type) -> Metadata {
    let size = ("size", literal(target.layout.alloc_size(module, ty).unwrap_or(0) * 8));
    let name = ("name", quoted(mangle_type(ty)));
    match ty {
        Type::Void => Metadata::Null,
        Type::Int(_) => node("DIBasicType", vec![name, size, ("encoding", literal("DW_ATE_signed"))]),
        Type::Float(_) => node("DIBasicType", vec![name, size, ("encoding", literal("DW_ATE_float"))]),
        Type::Vector(lanes, element) => {
            let elements = ("elements", tuple([node("DISubrange", vec![("count", literal(lanes))])]));
            let base = ("baseType", source_type(module, target, element));
            node("DICompositeType", vec![("tag", literal("DW_TAG_array_type")), base, size, elements])
        }
        _ => {
            let base = ("baseType", source_type(module, target, &Type::Int(32)));
            let member =
                node("DIDerivedType", vec![("tag", literal("DW_TAG_member")), ("name", quoted("first")), base]);
            let fields = vec![("tag", literal("DW_TAG_structure_type")), name, ("elements", tuple([member]))];
            let pointee = ("baseType", node("DICompositeType", fields));
            node("DIDerivedType", vec![("tag", literal("DW_TAG_pointer_type")), pointee, size])
        }
    }
}

pub fn describe(module: &mut Module, target: &Target, function: &mut Function) {
    let signature = [&function.result].into_iter().chain(function.params.iter().map(|param| &param.ty));
    let types = tuple(signature.map(|ty| source_type(module, target, ty)));
    let fields = vec![
        ("name", quoted(&function.name)),
        ("file", file()),
        ("line", literal(1)),
        ("type", node("DISubroutineType", vec![("types", types)])),
        ("spFlags", literal("DISPFlagDefinition")),
        ("unit", compile_unit(module)),
    ];
    let subprogram = distinct(module, "DISubprogram", fields);
    function.metadata.push(attachment("dbg", subprogram.clone()));

    let mut line = 1;
    for (index, block) in function.order.clone().into_iter().enumerate() {
        let nested = vec![("scope", subprogram.clone()), ("file", file()), ("line", literal(line))];
        let scope = if index == 0 { subprogram.clone() } else { distinct(module, "DILexicalBlock", nested) };
        let mut undescribed: Vec<Value> = Vec::new();
        for id in std::mem::take(&mut function.blocks[block].insts) {
            line += 1;
            let location = node("DILocation", vec![("line", literal(line)), ("scope", scope.clone())]);
            function.insts[id].metadata.push(attachment("dbg", location.clone()));
            for value in undescribed.extract_if(.., |_| function.insts[id].op != Op::Phi).collect::<Vec<_>>() {
                let ty = ("type", source_type(module, target, &function.type_of(&value)));
                let name = ("name", quoted(format!("v{}", value.as_inst().map_or(0, |id| id.as_u32()))));
                let variable = node("DILocalVariable", vec![name, ("scope", scope.clone()), ("file", file()), ty]);
                let mut operands = vec![Metadata::Value(value), variable, node("DIExpression", Vec::new())];
                if target.since(19) {
                    operands.push(location.clone());
                    function.insts[id].debug_records.push(DebugRecord { kind: "dbg_value".into(), operands });
                } else if let Some(callee) =
                    module.declare_intrinsic(Intrinsic::DbgValue, Type::Void, vec![Type::Metadata; 3])
                {
                    let mut call =
                        Inst::call_to(callee, operands.into_iter().map(|operand| Value::Metadata(Arc::new(operand))));
                    call.metadata.push(attachment("dbg", location.clone()));
                    function.append(block, call);
                }
            }
            function.blocks[block].insts.push(id);
            undescribed.extend(is_plain(&function.insts[id].ty).then_some(Value::Inst(id)));
        }
    }
}
