//! Single instructions on constants.

use super::{fails, holds};

/// Turns `i8 2 = OpSMod i8 -7, i8 3` into a source that returns the result and a module that computes it. An
/// operation in lower case is from OpenCL.std, and any decoration follows a `|`.
fn sides(row: &str) -> (String, String) {
    let (row, decoration) = row
        .split_once(" | ")
        .map_or((row, String::new()), |(row, decoration)| (row, format!("OpDecorate %r {decoration};")));
    let (result, operation) = row.split_once(" = ").unwrap();
    let ((ty, value), (op, operands)) = (result.split_once(' ').unwrap(), operation.split_once(' ').unwrap());
    let llvm_type = ty.replace("f32", "float").replace("f16", "half");
    let mut lines = decoration;
    let mut ids = String::new();
    for (index, operand) in operands.split(", ").enumerate() {
        lines += &format!("%k{index} = OpConstant %{operand};");
        ids += &format!(" %k{index}");
    }
    lines += &if op.starts_with("Op") {
        format!("%r = {op} %{ty}{ids}")
    } else {
        format!("%r = OpExtInst %{ty} %cl {op}{ids}")
    };
    (format!("define {llvm_type} @f() {{\n ret {llvm_type} {value}\n}}"), lines)
}

fn all_hold(rows: &str) {
    for (source, lines) in rows.trim().lines().map(|row| sides(row.trim())) {
        holds(&source, &lines);
    }
}

#[test]
fn core_instructions() {
    all_hold(
        "i8 -1 = OpSRem i8 -7, i8 3
         i8 2 = OpSMod i8 -7, i8 3
         i8 -2 = OpSMod i8 7, i8 -3
         i8 0 = OpSMod i8 6, i8 -3
         i8 9 = OpUMod i8 -7, i8 10
         i8 -128 = OpSNegate i8 -128
         i8 -4 = OpShiftRightArithmetic i8 -16, i64 2
         i64 4294967296 = OpShiftLeftLogical i64 1, i8 32
         i8 32 = OpBitCount i32 -1
         i8 -96 = OpBitReverse i8 5
         i8 -3 = OpBitFieldSExtract i8 52, i32 2, i32 4
         i8 13 = OpBitFieldUExtract i8 52, i32 2, i32 4
         i8 0 = OpBitFieldSExtract i8 -1, i8 8, i8 0
         i8 -1 = OpBitFieldUExtract i8 -1, i8 0, i8 8
         i8 -41 = OpBitFieldInsert i8 -1, i8 21, i32 2, i32 4
         f32 -1.0 = OpFRem f32 -7, f32 3
         f32 2.0 = OpFMod f32 -7, f32 3
         i1 true = OpSignBitSet f32 -0.0
         i1 false = OpIsNormal f32 0x1p-127
         i1 true = OpIsFinite f32 0x1p-127
         i1 true = OpIsInf f16 -0x1p+16
         i1 true = OpIsNan f32 0x1.8p+128
         i1 true = OpFUnordLessThan f32 0x1.8p+128, f32 0
         i1 false = OpFOrdNotEqual f32 0x1.8p+128, f32 0",
    );
}

#[test]
fn conversions() {
    all_hold(
        "i16 255 = OpUConvert i8 -1
         i16 -1 = OpSConvert i8 -1
         i8 44 = OpSConvert i16 300
         i8 127 = OpSConvert i16 300 | SaturatedConversion
         i8 -1 = OpUConvert i16 -1 | SaturatedConversion
         i8 0 = OpSatConvertSToU i16 -1
         i8 127 = OpSatConvertUToS i8 -1
         i32 -2 = OpConvertFToS f32 -2.5
         i32 -3 = OpConvertFToS f32 -2.5 | FPRoundingMode RTN
         i32 4 = OpConvertFToU f32 3.5 | FPRoundingMode RTE
         i8 -1 = OpConvertFToU f32 1000 | SaturatedConversion
         f32 255.0 = OpConvertUToF i8 -1
         f16 2048.0 = OpFConvert f32 2049
         i16 15360 = OpBitcast f16 1",
    );
}

#[test]
fn opencl_instructions() {
    all_hold(
        "i8 -128 = s_abs i8 -128
         i8 -1 = s_abs_diff i8 127, i8 -128
         i8 1 = u_abs_diff i8 127, i8 -128
         i8 8 = clz i8 0
         i8 -1 = s_hadd i8 -2, i8 1
         i8 -1 = u_rhadd i8 -1, i8 -2
         i8 -1 = s_mul_hi i8 -1, i8 1
         i8 -2 = u_mul_hi i8 -1, i8 -1
         i8 1 = u_mad_hi i8 -1, i8 -1, i8 3
         i8 -128 = s_mad_sat i8 -128, i8 127, i8 5
         i8 -1 = u_mad_sat i8 -1, i8 -1, i8 -1
         i8 3 = rotate i8 -127, i8 9
         i8 9 = u_clamp i8 -1, i8 2, i8 9
         i8 2 = s_clamp i8 -1, i8 2, i8 9
         i16 -2 = s_upsample i8 -1, i8 -2
         i8 6 = bitselect i8 12, i8 3, i8 10
         i8 5 = select i8 4, i8 5, i8 2
         f32 -3.0 = round f32 -2.5
         f32 -2.0 = rint f32 -2.5
         f32 1.0 = fmin f32 0x1.8p+128, f32 1
         f32 2.0 = fclamp f32 7, f32 1, f32 2",
    );
}

#[test]
fn an_undefined_result_is_not_the_one_that_hardware_happens_to_give() {
    let rows = [
        "i8 0 = OpShiftLeftLogical i8 1, i8 8",
        "i8 1 = OpShiftLeftLogical i8 1, i32 256",
        "i8 0 = OpBitFieldUExtract i8 0, i8 4, i8 5",
        "i8 127 = OpConvertFToS f32 1000",
        "i8 2 = s_clamp i8 5, i8 9, i8 2",
        "i8 -128 = OpIAdd i8 127, i8 1 | NoSignedWrap",
        "i1 true = OpFUnordEqual f32 0x1.8p+128, f32 1 | FPFastMathMode NotNaN",
        "i8 0 = OpUDiv i8 0, i8 0",
    ];
    for (source, lines) in rows.map(sides) {
        fails(&source, &lines);
    }
}
