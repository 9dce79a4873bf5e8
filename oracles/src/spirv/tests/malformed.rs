//! Damaged and oversized modules.

use super::{Binary, Translation, is_unsupported, module, translation};
use lockstep_ir::Name;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const SOURCE: &str = "define i32 @f(ptr addrspace(1) %a, <2 x i32> %b) {\n ret i32 0\n}";
const LINES: &str = "%s = OpTypeStruct %i32 %v2i32; %k = OpConstantComposite %v2i32 %1 %2; %u = OpUndef %s;
    %v = OpVectorShuffle %v2i32 %b %k 3 0; %w = OpCompositeInsert %s %v %u 1; %x = OpCompositeExtract %i32 %w 1 0;
    %p = OpInBoundsPtrAccessChain %p1 %a %x; %y = OpLoad %i32 %p Aligned 4; OpSwitch %y %join 7 %more;
    %more = OpLabel; %z = OpExtInst %i32 %cl s_clamp %x %y %3; %g = OpGroupNonUniformIAdd %i32 %3 Reduce %z;
    OpBranch %join; %join = OpLabel; %r = OpPhi %i32 %y %entry %g %more";

#[test]
fn a_module_cut_anywhere_is_malformed_or_lacks_the_function() {
    let whole = module(SOURCE, LINES);
    let name = Name::new("f");
    assert!(translation(SOURCE, &whole).lifted(&name).is_ok());
    let readable: Vec<_> = (0..whole.len()).filter(|&length| Binary::read(&whole[..length]).is_ok()).collect();
    // Up to its memory model, and no further, it is a complete module with nothing in it.
    assert_eq!(readable.len(), 1);
    assert!(translation(SOURCE, &whole[..readable[0]]).lacks(&name));
}

#[test]
fn either_byte_order_is_read() {
    let little = module(SOURCE, LINES);
    let big: Vec<_> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let lifted = |bytes| translation(SOURCE, bytes).lifted(&Name::new("f")).unwrap().to_string();
    assert_eq!(lifted(&little), lifted(&big));
}

#[test]
fn text_is_refused_with_advice() {
    assert!(Binary::read(b"OpCapability Kernel\n").unwrap_err().to_string().contains("spirv-as"));
}

#[test]
fn a_type_that_doubles_at_each_level_is_refused() {
    let types: String = (1..60).map(|level| format!("%t{level} = OpTypeStruct %t{0} %t{0};", level - 1)).collect();
    let lines = format!("%t0 = OpTypeStruct %i32; {types} %k = OpConstantNull %t59; %r = OpCompositeExtract %i32 %k 0");
    is_unsupported(SOURCE, &lines, "more than 4096 parts");
}

#[test]
fn damaged_words_never_cause_a_panic() {
    let whole = module(SOURCE, LINES);
    let source = lockstep_ir::read(SOURCE.as_bytes()).unwrap();
    let edits = prop::collection::vec((5..whole.len() / 4, 0u16..420), 1..4);
    let config = Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let lifted = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let mut bytes = whole.clone();
        for (word, low_half) in edits {
            let value = if low_half % 2 == 0 { low_half / 10 } else { low_half };
            bytes[4 * word..][..2].copy_from_slice(&value.to_le_bytes());
        }
        let result = Binary::read(&bytes).map(|binary| Translation::new(&source, binary).lifted(&Name::new("f")));
        lifted.set(lifted.get() + u32::from(matches!(result, Ok(Ok(_)))));
        Ok(())
    });
    outcome.unwrap();
    assert!(lifted.get() > 100, "the damage must often get past the reader");
}
