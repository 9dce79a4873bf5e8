//! Whole functions against their sources.

use super::{fails, holds, is_unsupported, module, translation};
use lockstep_ir::Name;

#[test]
fn booleans_have_an_order_that_inequality_loses() {
    let source = "define <2 x i1> @f(<2 x i1> %a, <2 x i1> %b) {\n %r = icmp ult <2 x i1> %a, %b\n ret <2 x i1> %r\n}";
    holds(source, "%n = OpLogicalNot %v2i1 %a; %r = OpLogicalAnd %v2i1 %n %b");
    fails(source, "%r = OpLogicalNotEqual %v2i1 %a %b");
    is_unsupported(source, "%r = OpULessThan %v2i1 %a %b", "an integer is needed");
}

#[test]
fn a_device_has_no_poison_for_a_dropped_freeze_to_let_through() {
    let frozen = |definition| {
        format!(
            "define i32 @f(i32 %a, ptr addrspace(1) %b) {{\n %x = {definition}\n %r = freeze i32 %x\n ret i32 %r\n}}"
        )
    };
    holds(&frozen("add i32 %a, 1"), "%r = OpIAdd %i32 %a %1");
    holds(&frozen("load i32, ptr addrspace(1) %b"), "%r = OpLoad %i32 %b");
    holds(&frozen("shl i32 1, %a"), "%r = OpShiftLeftLogical %i32 %1 %a");
    fails(&frozen("add i32 %a, 1"), "%r = OpIAdd %i32 %a %2");
}

#[test]
fn an_undefined_value_is_still_some_value() {
    let zero = "define i32 @f(i32 %a) {\n ret i32 0\n}";
    holds(zero, "%s = OpShiftLeftLogical %i32 %1 %a; %r = OpBitwiseAnd %i32 %s %0");
    holds(zero, "%u = OpUndef %i32; %r = OpBitwiseAnd %i32 %u %0");
    fails(zero, "%u = OpUndef %i32; %r = OpISub %i32 %u %u");
}

#[test]
fn open_precision_is_stated_and_hides_no_other_fault() {
    let source = "define float @f(float %a, float %b) {\n %r = fdiv float %a, %b\n ret float %r\n}";
    let right = "%r = OpFDiv %f32 %a %b";
    holds(source, right);
    assert_eq!(translation(source, &module(source, right)).assumed_exact(&Name::new("f")), ["OpFDiv".into()].into());
    fails(source, "%r = OpFDiv %f32 %b %a");
}

#[test]
fn fmin_is_minnum_but_not_minimum() {
    let call = |name| {
        format!(
            "declare half @llvm.{name}.f16(half, half)
             define half @f(half %a, half %b) {{\n %r = call half @llvm.{name}.f16(half %a, half %b)\n ret half %r\n}}"
        )
    };
    holds(&call("minnum"), "%r = OpExtInst %f16 %cl fmin %a %b");
    fails(&call("minimum"), "%r = OpExtInst %f16 %cl fmin %a %b");
}

#[test]
fn vectors_of_two_lengths_are_laid_end_to_end() {
    let source = "define <2 x i32> @f(<2 x i32> %a, <3 x i32> %b) {
        %x = extractelement <3 x i32> %b, i32 2
        %r = insertelement <2 x i32> %a, i32 %x, i32 0
        ret <2 x i32> %r\n}";
    holds(source, "%r = OpVectorShuffle %v2i32 %a %b 4 1");
    holds(source, "%r = OpVectorShuffle %v2i32 %b %a 2 4");
    holds(
        source,
        "%w = OpCompositeConstruct %v4i32 %b %0; %x = OpVectorExtractDynamic %i32 %w %2; %r = OpCompositeInsert %v2i32 %x %a 0",
    );
    fails(source, "%r = OpVectorShuffle %v2i32 %a %b 4 0xffffffff");
}

#[test]
fn carries_and_high_words() {
    let source = "define i8 @f(i8 %a, i8 %b) {\n %c = icmp ult i8 %a, %b\n %r = zext i1 %c to i8\n ret i8 %r\n}";
    let second = |op| format!("%pair = OpTypeStruct %i8 %i8; %w = {op} %pair %a %b; %r = OpCompositeExtract %i8 %w 1");
    holds(source, &second("OpISubBorrow"));
    fails(source, &second("OpIAddCarry"));
    let high = "define i8 @f(i8 %a, i8 %b) {
        %x = sext i8 %a to i32\n %y = sext i8 %b to i32\n %p = mul i32 %x, %y\n %h = ashr i32 %p, 8
        %r = trunc i32 %h to i8\n ret i8 %r\n}";
    holds(high, &second("OpSMulExtended"));
    fails(high, &second("OpUMulExtended"));
}

#[test]
fn a_switch_may_reach_one_phi_by_several_edges() {
    let source = "define i32 @f(i64 %a) {
        %x = icmp eq i64 %a, 5\n %y = icmp eq i64 %a, 4294967296\n %c = or i1 %x, %y
        %r = select i1 %c, i32 1, i32 2\n ret i32 %r\n}";
    let with_case = |case| {
        format!(
            "OpSwitch %a %other 5 %join {case} %join; %other = OpLabel; OpBranch %join; %join = OpLabel; %r = OpPhi %i32 %1 %entry %2 %other"
        )
    };
    holds(source, &with_case(1u64 << 32));
    fails(source, &with_case(0));
}

#[test]
fn access_chains_follow_the_layout_of_opencl() {
    let source = "define i32 @f(ptr addrspace(1) %a) {
        %p = getelementptr i8, ptr addrspace(1) %a, i64 52\n %r = load i32, ptr addrspace(1) %p\n ret i32 %r\n}";
    let lines = "%s = OpTypeStruct %i8 %v3i32; %ps = OpTypePointer CrossWorkgroup %s; %base = OpBitcast %ps %a;
        %p = OpPtrAccessChain %p1 %base %1 %1 %1; %r = OpLoad %i32 %p Aligned 4";
    holds(source, lines);
    fails(source, &format!("OpDecorate %s CPacked; {lines}"));
    fails(source, &lines.replace("Aligned 4", "Aligned 8"));
    fails(source, &lines.replace("OpPtrAccessChain %p1 %base %1", "OpAccessChain %p1 %base"));
}

#[test]
fn pointers_may_alias() {
    let source = "define i32 @f(ptr addrspace(1) %a, ptr addrspace(1) %b) {
        store i32 1, ptr addrspace(1) %a\n %r = load i32, ptr addrspace(1) %b\n ret i32 %r\n}";
    holds(source, "OpStore %a %1; %r = OpLoad %i32 %b");
    fails(source, "%r = OpLoad %i32 %b; OpStore %a %1");
}

#[test]
fn built_in_variables_answer_the_source_s_queries() {
    let source = "declare i64 @_Z12get_local_idj(i32)
        define i64 @f() {\n %r = call i64 @_Z12get_local_idj(i32 1)\n ret i64 %r\n}";
    let reading = |variable, component| {
        format!(
            "OpDecorate %id BuiltIn {variable}; %v3 = OpTypeVector %i64 3; %in = OpTypePointer Input %v3;
             %id = OpVariable %in Input; %all = OpLoad %v3 %id; %r = OpCompositeExtract %i64 %all {component}"
        )
    };
    holds(source, &reading("LocalInvocationId", 1));
    fails(source, &reading("LocalInvocationId", 0));
    fails(source, &reading("GlobalInvocationId", 1));
}

#[test]
fn opencl_functions_in_the_source_mean_their_instructions() {
    let calling = |name| {
        format!(
            "declare i32 @{name}(i32, i32)\ndefine i32 @f(i32 %a, i32 %b) {{\n %r = call i32 @{name}(i32 %a, i32 %b)\n ret i32 %r\n}}"
        )
    };
    holds(&calling("_Z3minjj"), "%r = OpExtInst %i32 %cl u_min %a %b");
    fails(&calling("_Z3minii"), "%r = OpExtInst %i32 %cl u_min %a %b");
    is_unsupported(&calling("plain"), "%r = OpIAdd %i32 %a %b", "@plain");
    is_unsupported(&calling("_Z7unknownii"), "%r = OpIAdd %i32 %a %b", "@_Z7unknownii");
}

#[test]
fn subgroup_instructions_go_through_the_wave_model() {
    let source = "declare i32 @llvm.spv.wave.reduce.umax.i32(i32) convergent
        define i32 @f(i32 %a) convergent {\n %r = call i32 @llvm.spv.wave.reduce.umax.i32(i32 %a)\n ret i32 %r\n}";
    holds(source, "%r = OpGroupNonUniformUMax %i32 %3 Reduce %a");
    fails(source, "%r = OpGroupNonUniformSMax %i32 %3 Reduce %a");
    fails(source, "%r = OpGroupNonUniformUMax %i32 %3 InclusiveScan %a");
    is_unsupported(source, "%r = OpGroupUMax %i32 %2 Reduce %a", "beyond the subgroup");
}

#[test]
fn a_barrier_must_fence_the_memory_that_the_source_names() {
    let source = |flags| {
        format!(
            "declare void @_Z7barrierj(i32) convergent
            define void @f(i32 %a) convergent {{\n call void @_Z7barrierj(i32 {flags})\n ret void\n}}"
        )
    };
    let local = "%semantics = OpConstant %i32 0x110; OpControlBarrier %2 %2 %semantics";
    holds(&source("1"), local);
    fails(&source("3"), local);
    is_unsupported(&source("%a"), local, "no literal fence flags");
}

#[test]
fn the_rest_is_unsupported_by_name() {
    let source = "define float @f(float %a) {\n ret float %a\n}";
    is_unsupported(source, "%r = OpDPdx %f32 %a", "OpDPdx");
    is_unsupported(source, "%r = OpSpecConstant %f32 1", "OpSpecConstant");
    is_unsupported(source, "OpDecorate %r RelaxedPrecision; %r = OpCopyObject %f32 %a", "RelaxedPrecision");
    holds(source, "%unused = OpTypeEvent; %r = OpCopyObject %f32 %a");
}
