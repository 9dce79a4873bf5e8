use crate::{llvm, load};
use lockstep_ir::{DataLayout, Type};
use std::fmt::Write;

#[test]
fn sizes_alignments_and_offsets_are_llvms() {
    let types = [
        "i1",
        "i24",
        "i64",
        "i65",
        "i256",
        "bfloat",
        "double",
        "x86_fp80",
        "ptr",
        "ptr addrspace(3)",
        "ptr addrspace(9)",
        "<3 x i1>",
        "<3 x half>",
        "<4 x i32>",
        "<5 x ptr addrspace(3)>",
        "[3 x i24]",
        "[0 x i64]",
        "{}",
        "{ i8, i64, i8 }",
        "<{ i8, i64 }>",
        "{ i8, %inner, [2 x <3 x i8>] }",
        "target(\"spirv.Image\")",
        "target(\"amdgcn.named.barrier\", 0)",
    ];
    for layout in
        ["", "E-p:32:32-p3:16:16-i64:64-v48:16-v128:32:128-f64:32-f80:32-a:32", "p:128:128:128:64-i24:8-i128:128"]
    {
        let mut text = format!("target datalayout = \"{layout}\"\n%inner = type {{ i16, i8 }}\n");
        for (number, ty) in types.iter().enumerate() {
            let offset = |indices| format!("i64 ptrtoint (ptr getelementptr ({indices}) to i64)");
            let (size, after_byte) =
                (offset(format!("{ty}, ptr null, i32 1")), offset(format!("{{ i8, {ty} }}, ptr null, i32 0, i32 1")));
            writeln!(text, "@g{number} = global <2 x i64> <{size}, {after_byte}>\ndeclare {{ i8, {ty} }} @f{number}()")
                .unwrap();
        }
        let folded = load(llvm("opt-22 -passes=globalopt -S", text.as_bytes()).unwrap()).unwrap();
        let module = load(&text).unwrap();
        let ours = DataLayout::of(&module).unwrap();
        for (variable, function) in folded.variables.values().zip(module.functions.values()) {
            let Type::Struct(pair) = &function.result else { unreachable!() };
            let theirs: Vec<_> = (0..2).map(|lane| variable.initializer.as_ref()?.lane(lane)?.as_u64()).collect();
            let ty = &pair.fields[1];
            assert_eq!(theirs, [ours.alloc_size(&module, ty), ours.abi_align(&module, ty)], "{ty} in {layout}");
            assert_eq!(theirs[1], ours.field_offset(&module, pair, 1));
        }
        assert_eq!(folded.variables.len(), types.len());
    }
}

#[test]
fn each_part_of_the_string_is_read() {
    let layout: DataLayout = "E-m:e-p7:160:256:256:32-n32:64-S32-A5-G1-ni:7".parse().unwrap();
    assert_eq!((layout.big_endian, layout.alloca_space, layout.globals_space), (true, 5, 1));
    assert_eq!((layout.pointer_bits(7), layout.index_bits(7), layout.index_bits(2)), (160, 32, 64));
    assert_eq!([16, 32].map(|width| layout.is_legal_int(width)), [false, true]);
    assert_eq!([0, 7].map(|space| layout.is_non_integral(space)), [false, true]);
    for malformed in ["p:0:8", "i32", "x", "i8:7", "é"] {
        assert!(malformed.parse::<DataLayout>().is_err(), "{malformed}");
    }
}
