use super::ConformanceRule::{self, *};
use super::{Violation, check_conformance};
use crate::Subject;

/// An if-else in conformant form. Each test breaks it by replacing some text.
const IF_ELSE: &str = "
define spir_kernel void @f(MASK %c, MASK %other, ptr %p, i1 %scalar) {
entry:
  %g = GOTO(MASK splat (i1 true), MASK zeroinitializer, MASK %c)
  %g.em = extractvalue { MASK, MASK, i1 } %g, 0
  %g.rm = extractvalue { MASK, MASK, i1 } %g, 1
  %g.none = extractvalue { MASK, MASK, i1 } %g, 2
  br i1 %g.none, label %else, label %then
then:
  %x = select MASK %g.em, MASK %c, MASK %other
  %h = GOTO(MASK %g.em, MASK zeroinitializer, MASK zeroinitializer)
  %h.em = extractvalue { MASK, MASK, i1 } %h, 0
  %h.rm = extractvalue { MASK, MASK, i1 } %h, 1
  br label %else
else:
  %em = phi MASK [ %g.em, %entry ], [ %h.em, %then ]
  %rm = phi MASK [ zeroinitializer, %entry ], [ %h.rm, %then ]
  %j = JOIN(MASK %em, MASK %g.rm)
  %j.em = extractvalue { MASK, i1 } %j, 0
  %j.none = extractvalue { MASK, i1 } %j, 1
  br i1 %j.none, label %end, label %body
body:
  %copy = call MASK @llvm.genx.simdcf.get.em.v32i1(MASK %j.em)
  store MASK %copy, ptr %p
  br label %end
end:
  %k = JOIN(MASK %j.em, MASK %rm)
  ret void
}
declare { MASK, MASK, i1 } @llvm.genx.simdcf.goto.v32i1.v32i1(MASK, MASK, MASK)
declare { MASK, i1 } @llvm.genx.simdcf.join.v32i1.v32i1(MASK, MASK)
declare MASK @llvm.genx.simdcf.get.em.v32i1(MASK)";

fn check(text: &str) -> Result<(), Violation> {
    let text = (text.replace("GOTO", "call { MASK, MASK, i1 } @llvm.genx.simdcf.goto.v32i1.v32i1"))
        .replace("JOIN", "call { MASK, i1 } @llvm.genx.simdcf.join.v32i1.v32i1")
        .replace("MASK", "<32 x i1>");
    let module = lockstep_ir::read(text.as_bytes()).unwrap();
    lockstep_ir::verify(&module).unwrap();
    check_conformance(Subject { module: &module, function: &module.functions["f"] })
}

fn broken(edits: &[(&str, &str)]) -> Option<ConformanceRule> {
    let text = edits.iter().fold(IF_ELSE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    check(&text).err().map(|violation| violation.rule)
}

#[test]
fn conformant_code_passes() {
    assert_eq!(check(IF_ELSE), Ok(()));
    let slice = "%s = shufflevector MASK %g.em, MASK poison, <2 x i32> <i32 0, i32 1>
                 %y = select <2 x i1> %s, <2 x i8> zeroinitializer, <2 x i8> splat (i8 1)  %x =";
    assert_eq!(broken(&[("%x =", slice)]), None);
    assert_eq!(broken(&[("%x =", &slice.replace("i32 0, i32 1", "i32 1, i32 2"))]), Some(MaskUse));
}

#[test]
fn each_rule_is_named() {
    let flag_as_value = "%wide = zext i1 %g.none to i8  %x =";
    let cases: &[(_, &[_])] = &[
        (OneLiveMask, &[("store MASK %copy", "%y = select MASK %g.em, MASK %c, MASK %c  store MASK %copy")]),
        (OneLiveMask, &[("%h = GOTO(MASK %g.em", "%h = GOTO(MASK splat (i1 true)")]),
        (OneLiveMask, &[("[ %h.em, %then ]", "[ %g.em, %then ]")]),
        (MaskOrigin, &[("MASK splat (i1 true)", "MASK %other")]),
        (MaskUse, &[("store MASK %copy", "store MASK %j.em")]),
        (MaskUse, &[("MASK %c, MASK %other\n", "MASK %g.em, MASK %other\n")]),
        (ResultInBlock, &[("  br i1 %g.none", "%y = select MASK %g.em, MASK %c, MASK %c  br i1 %g.none")]),
        (ResumeWeb, &[("store MASK %copy", "store MASK %g.rm")]),
        (ResumeWeb, &[("[ zeroinitializer, %entry ]", "[ %other, %entry ]")]),
        (ResumeWeb, &[("MASK %j.em, MASK %rm", "MASK %j.em, MASK zeroinitializer")]),
        (ResumeWeb, &[("MASK %j.em, MASK %rm", "MASK %j.em, MASK %g.rm")]),
        (ScalarResult, &[("%x =", flag_as_value)]),
        (ScalarResult, &[("br i1 %g.none", "br i1 %scalar")]),
        (BlockLayout, &[("  br i1 %g.none", "store i8 0, ptr %p  br i1 %g.none")]),
        (BlockLayout, &[("%k =", "store i8 0, ptr %p  %k =")]),
    ];
    for (rule, edits) in cases {
        assert_eq!(broken(edits), Some(*rule), "{edits:?}");
    }
}

#[test]
fn a_resume_mask_must_go_round_a_loop_and_jumps_must_go_forward() {
    let looping = |resume: &str, sides: &str| {
        let body = format!(
            "define void @f(MASK %c) {{
             entry: br label %loop
             loop: %em = phi MASK [ splat (i1 true), %entry ], [ %g.em, %loop ]
               %rm = phi MASK [ zeroinitializer, %entry ], [ %g.rm, %loop ]
               %g = GOTO(MASK %em, MASK {resume}, MASK %c)
               %g.em = extractvalue {{ MASK, MASK, i1 }} %g, 0  %g.rm = extractvalue {{ MASK, MASK, i1 }} %g, 1
               %none = extractvalue {{ MASK, MASK, i1 }} %g, 2  br i1 %none, {sides}
             end: %j = JOIN(MASK %g.em, MASK %g.rm)  ret void }}"
        );
        check(&(body + &IF_ELSE[IF_ELSE.find("declare").unwrap()..])).err().map(|violation| violation.rule)
    };
    assert_eq!(looping("%rm", "label %end, label %loop"), None);
    assert_eq!(looping("zeroinitializer", "label %end, label %loop"), Some(ResumeWeb));
    assert_eq!(looping("%rm", "label %loop, label %end"), Some(BlockLayout));
}

#[test]
fn a_join_cannot_jump_to_itself() {
    let body = "define void @f() {
        entry: br label %loop
        loop: %em = phi MASK [ splat (i1 true), %entry ], [ %j.em, %loop ]  %j = JOIN(MASK %em, MASK zeroinitializer)
          %j.em = extractvalue { MASK, i1 } %j, 0  %none = extractvalue { MASK, i1 } %j, 1
          br i1 %none, label %loop, label %end
        end: ret void }";
    let violation = check(&format!("{body}{}", &IF_ELSE[IF_ELSE.find("declare").unwrap()..])).unwrap_err();
    assert_eq!(
        violation.to_string(),
        "goto/join rule 7 (block-layout) is broken: %j (line 3) jumps backward in every order of the blocks"
    );
}
