use crate::{CORE, EXOTIC, MODERN, TYPED, llvm, load};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Constant, Function, FunctionPrinter, Inst, Module, Name, Op, Type, Value, print_function, verify};
use std::collections::HashMap;

#[test]
fn a_built_function_gets_distinct_names_and_numbers() {
    let (mut module, int) = (Module::default(), Type::Int(8));
    let callee = module.declare_intrinsic(Intrinsic::UMax, int.clone(), vec![int.clone(); 2]).unwrap().clone();
    let mut function = Function::new(Name::new("f"), int.clone(), [int]);
    let block = function.add_block(Some(Name::new("x")));
    let mut last = Value::Param(0);
    for name in [Some("x"), None, Some("x.1"), Some("a b"), Some("a b")] {
        let call = Inst::call_to(&callee, [last, Constant::int(8, 200).into()]);
        last = function.append(block, Inst { name: name.map(Name::new), ..call }).into();
    }
    let end = function.append(block, Inst::ret(Some(last)));
    let printer = FunctionPrinter::new(&module, &function);
    let names: Vec<_> = function.instructions().take(4).map(|(id, _)| printer.value(&id.into())).collect();
    assert_eq!(names, ["%x.2", "%1", "%x.1", "%\"a b\""]);
    assert_eq!((printer.block(block), printer.inst(end)), ("%x".into(), "ret i8 %\"a b.1\"".into()));
    module.add_function(function);
    verify(&module).unwrap();
    llvm("llvm-as-16", module.to_string().as_bytes()).unwrap();
}

#[test]
fn replacements_follow_chains_into_debug_information() {
    let module = load(
        "define i8 @f(i8 %x) {
          %a = freeze i8 %x
          %b = freeze i8 %a
          %c = freeze i8 %b
            #dbg_value(!DIArgList(i8 %b, i8 %c), !{})
          ret i8 %b
        }",
    )
    .unwrap();
    let mut function = module.functions[0].clone();
    let freezes = function.instructions().take(2).map(|(id, inst)| (id, inst.operands[0].clone()));
    function.replace_uses(&freezes.collect::<HashMap<_, _>>());
    let counts = function.use_counts();
    function.retain_insts(|id, inst| counts[id] > 0 || inst.op == Op::Ret);
    let expected = "define i8 @f(i8 %x) {\n    #dbg_value(!DIArgList(i8 %x, i8 undef), !{})\n  ret i8 %x\n}\n";
    assert_eq!(print_function(&module, &function), expected);
}

#[test]
fn cutting_an_edge_removes_dead_blocks_and_phi_entries() {
    let mut module = load(CORE).unwrap();
    let function = &mut module.functions["control"];
    let (head, latch) = (function.order[1], function.order[4]);
    assert!(!function.remove_unreachable_blocks());
    let switch = *function.blocks[head].insts.last().unwrap();
    function.insts[switch] = Inst::jump(latch);
    assert!(function.remove_unreachable_blocks());
    assert_eq!(function.order.len(), 4);
    assert_eq!(function.insts[function.phis(latch)[0]].blocks[..], [head]);
    verify(&module).unwrap();
}

#[test]
fn each_extracted_function_stands_alone() {
    for (version, sample) in [("16", CORE), ("16", EXOTIC), ("16", TYPED), ("22", MODERN)] {
        let module = load(sample).unwrap();
        for function in module.functions.values().filter(|function| !function.is_declaration()) {
            let part = module.extract([&function.name]);
            verify(&part).unwrap();
            llvm(&format!("llvm-as-{version}"), part.to_string().as_bytes()).unwrap();
        }
    }
    let part = load(CORE).unwrap().extract([&Name::new("memory")]);
    let names: Vec<_> =
        part.types.keys().chain(part.variables.keys()).chain(part.functions.keys()).map(Name::as_str).collect();
    assert_eq!(names, ["pair", "table", "origin", "helper", "memory"]);
}

#[test]
fn extraction_keeps_only_the_annotations_of_what_it_keeps() {
    let module = load(
        "declare void @0()
        declare void @1()
        !kernels = !{!0, !1}
        !0 = !{ptr @0, i32 0}
        !1 = !{ptr @1, i32 1}",
    )
    .unwrap();
    let expected = "declare void @0()\n\n!kernels = !{!1}\n\n!1 = !{ptr @0, i32 1}\n";
    assert_eq!(module.extract([&Name::numbered(1)]).to_string(), expected);
}

#[test]
fn renaming_reaches_every_mention() {
    let original = load(EXOTIC).unwrap();
    for name in ["jumps", "throws", "wide", "personality", "resolver"] {
        let mut module = original.clone();
        module.rename_global(&Name::new(name), Name::new("renamed"));
        assert_eq!(module.to_string(), original.to_string().replace(&format!("@{name}"), "@renamed"));
    }
}

#[test]
fn only_what_may_write_or_not_return_has_side_effects() {
    let module = load(
        "declare void @pure() readnone nounwind willreturn
        declare void @spins() memory(none) nounwind
        define void @f(ptr %p, i8 %x) {
          %quotient = udiv i8 1, %x
          %plain = load i8, ptr %p
          %max = call i8 @llvm.umax.i8(i8 %x, i8 1)
          call void @pure()
          call void @pure() [ \"deopt\"() ]
          call void @spins()
          call void @llvm.assume(i1 true)
          %volatile = load volatile i8, ptr %p
          %ordered = load atomic i8, ptr %p acquire, align 1
          store i8 0, ptr %p
          ret void
        }",
    )
    .unwrap();
    let effects: Vec<_> = module.functions["f"].instructions().map(|(_, inst)| module.has_side_effects(inst)).collect();
    assert_eq!(effects, [&[false; 4][..], &[true; 7]].concat());
}
