//! Our reader against the `llvm-ir` crate, which asks LLVM 16. That crate drops some details, so this compares structure.

use crate::{CORE, load};
use llvm_ir::Instruction;
use llvm_ir::types::Typed;
use lockstep_ir::{FunctionPrinter, Type};

/// The lowercase name of an enum's variant.
fn variant(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").split('(').next().unwrap().to_lowercase()
}

/// The `%names` in a text that belong to `locals`, sorted.
fn mentioned(text: &str, locals: &[String]) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '%');
    let mut names: Vec<_> = words.map(str::to_owned).filter(|word| locals.contains(word)).collect();
    names.sort();
    names
}

fn same_type(ours: &Type, theirs: &llvm_ir::Type) -> bool {
    use llvm_ir::Type::*;
    match (ours, theirs) {
        (Type::Void, VoidType) => true,
        (Type::Int(width), IntegerType { bits }) => width == bits,
        (Type::Float(kind), FPType(other)) => kind.to_string() == variant(other).replace("single", "float"),
        (Type::Ptr(space, None), PointerType { addr_space }) => space == addr_space,
        (Type::Vector(lanes, element), VectorType { element_type, num_elements, .. }) => {
            *lanes as usize == *num_elements && same_type(element, element_type)
        }
        (Type::Named(name), NamedStructType { name: other }) => name.as_str() == other,
        (Type::Struct(structure), StructType { element_types, .. }) => {
            structure.fields.len() == element_types.len()
                && structure.fields.iter().zip(element_types).all(|(field, other)| same_type(field, other))
        }
        _ => false,
    }
}

#[test]
fn both_readers_see_the_same_functions() {
    let (ours, theirs) = (load(CORE).unwrap(), llvm_ir::Module::from_ir_str(CORE).unwrap());
    assert_eq!(ours.variables.len(), theirs.global_vars.len());
    assert_eq!(ours.functions.len(), theirs.functions.len() + theirs.func_declarations.len());
    let mut compared = 0;
    for other in &theirs.functions {
        let function = &ours.functions[other.name.as_str()];
        let printer = FunctionPrinter::new(&ours, function);
        assert!(same_type(&function.result, &other.return_type));
        assert_eq!((function.params.len(), function.order.len()), (other.parameters.len(), other.basic_blocks.len()));
        assert!(function.params.iter().zip(&other.parameters).all(|(param, other)| same_type(&param.ty, &other.ty)));

        let results = other.basic_blocks.iter().flat_map(|block| &block.instrs).filter_map(Instruction::try_get_result);
        let names =
            other.parameters.iter().map(|param| &param.name).chain(other.basic_blocks.iter().map(|block| &block.name));
        let locals: Vec<_> = names.chain(results).map(ToString::to_string).collect();
        for (&block, other) in function.order.iter().zip(&other.basic_blocks) {
            assert_eq!(printer.block(block), other.name.to_string());
            let body = other.instrs.iter().map(|inst| (variant(inst), inst.get_type(&theirs.types), inst.to_string()));
            let end = (
                variant(&other.term).replace("condbr", "br"),
                other.term.get_type(&theirs.types),
                other.term.to_string(),
            );
            assert_eq!(function.blocks[block].insts.len(), other.instrs.len() + 1);
            for (&id, (opcode, ty, text)) in function.blocks[block].insts.iter().zip(body.chain([end])) {
                let inst = &function.insts[id];
                let values = inst.operands.iter().cloned().chain(inst.name.is_some().then_some(id.into()));
                let used: Vec<_> = values
                    .map(|value| printer.value(&value))
                    .chain(inst.blocks.iter().map(|&to| printer.block(to)))
                    .collect();
                assert_eq!(inst.op.keyword(), opcode);
                // The other reader puts the result of every `getelementptr` in address space 0.
                let ours = if opcode == "getelementptr" { &Type::ptr(0) } else { &inst.ty };
                assert!(same_type(ours, &ty), "{text}");
                assert_eq!(mentioned(&used.join(" "), &locals), mentioned(&text, &locals), "{text}");
                compared += 1;
            }
        }
    }
    assert_eq!(compared, ours.functions.values().map(|function| function.instructions().count()).sum::<usize>());
}
