use crate::{CORE, EXOTIC, MODERN, TYPED, as_llvm_prints, load};
use lockstep_ir::{Constant, ConstantKind, FloatKind, Type, read_constant};
use rand::{RngExt, SeedableRng};
use std::fmt::Write;

fn assert_lossless(version: &str, text: &str) {
    let printed = load(text).unwrap().to_string();
    assert_eq!(as_llvm_prints(version, &printed), as_llvm_prints(version, text));
    assert_eq!(load(&printed).unwrap().to_string(), printed);
}

#[test]
fn shared_syntax_means_the_same_to_old_and_new_llvm() {
    for version in ["16", "22"] {
        assert_lossless(version, CORE);
        assert_lossless(version, EXOTIC);
    }
}

#[test]
fn typed_pointers_stay_typed() {
    assert_lossless("16 -opaque-pointers=0", TYPED);
}

#[test]
fn recent_syntax_is_kept() {
    assert_lossless("22", MODERN);
}

#[test]
fn mixed_or_inconsistent_pointers_become_opaque() {
    for body in ["store ptr null, i32* %p", "store i8 0, i8* %p"] {
        let text = format!("define void @f(i32* %p) {{\n{body}\nret void\n}}");
        assert_lossless("22", &text);
        assert!(!load(&text).unwrap().to_string().contains('*'));
    }
}

#[test]
fn old_intrinsics_are_upgraded_as_llvm_does() {
    assert_lossless(
        "22",
        "define i8 @f(i8 %x, ptr %p, ptr %q) {
          call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i32 4, i1 true)
          %n = call i8 @llvm.ctlz.i8(i8 %x)
          ret i8 %n
        }
        declare i8 @llvm.ctlz.i8(i8)
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i32, i1)",
    );
    let named_result = "%pair = type { i8, i1 }
        define %pair @f(i8 %x) {
          %1 = call %pair @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
          ret %pair %1
        }
        declare %pair @llvm.uadd.with.overflow.i8(i8, i8)";
    assert_lossless("22", named_result);
}

#[test]
fn every_kind_of_float_keeps_its_bits() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    let (mut floats, mut integers) = (String::new(), String::new());
    for kind in <FloatKind as strum::VariantArray>::VARIANTS.iter().copied().filter(|kind| kind.bits() <= 64) {
        let (ty, width) = (Type::Float(kind), kind.bits());
        for case in 0..300 {
            // Runs of set and clear bits give NaNs, infinities, denormals and short decimals.
            let run = (u64::MAX >> random.random_range(0..64)) << random.random_range(0..64);
            let bits = u128::from([random.random(), run, !run][case % 3] >> (64 - width));
            let constant = Constant::new(ty.clone(), ConstantKind::Float(bits));
            assert_eq!(read_constant(&ty, &constant.to_string(), &Default::default()), Ok(constant.clone()));
            writeln!(floats, "@{kind}{case} = global {ty} {constant}").unwrap();
            writeln!(integers, "@{kind}{case} = global {ty} bitcast (i{width} {bits} to {ty})").unwrap();
        }
    }
    assert_eq!(as_llvm_prints("22", &floats), as_llvm_prints("22", &integers));
    assert_lossless("22", &floats);
}

#[test]
fn vendor_keywords_are_kept() {
    let text = "declare vendor_kernelcc uniform i32 @f(i32 lanes(2, 4) scalar) wave_size(32) nospill\n";
    assert_eq!(load(text).unwrap().to_string(), text);
}
