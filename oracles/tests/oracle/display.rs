//! What witnesses and traces show.

use crate::support::{interpret, judge, module};
use lockstep_oracles::{Oracle, Row, Verdict, Witness};

const BALLOT: &str = "declare i64 @llvm.amdgcn.ballot.i64(i1) convergent
define i64 @f(i1 %p) {
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %p)
  ret i64 %r
}";

fn witness(pair: &str) -> Witness {
    match judge(&mut Oracle::default(), &module(pair)) {
        Verdict::Miscompile { witness } => *witness,
        verdict => panic!("{verdict}"),
    }
}

fn lines(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| format!("{}: {}", row.label, row.cells.join(" | "))).collect()
}

#[test]
fn a_witness_shows_floats_as_numbers_and_bits() {
    let witness = witness(
        "define half @src() {
           %b = fptrunc float 1.0 to bfloat
           %r = bitcast bfloat %b to half
           ret half %r
         }
         define half @tgt() {
           %r = fptrunc float 1.0 to half
           ret half %r
         }",
    );
    let expected = [
        "source %r: 1.875 (0x3F80)",
        "target %r: 1.0 (0x3C00)",
        "source returns: 1.875 (0x3F80)",
        "target returns: 1.0 (0x3C00)",
    ];
    assert_eq!(lines(&witness.differences), expected);
}

#[test]
fn a_witness_shows_the_bytes_that_differ() {
    let store = |name, value| format!("define void @{name}(ptr %p) {{\nstore i16 {value}, ptr %p\nret void\n}}\n");
    let witness = witness(&(store("src", 0x102) + &store("tgt", 0x201)));
    assert_eq!(lines(&witness.differences), ["source leaves at %p+0: 02 01", "target leaves at %p+0: 01 02"]);
}

#[test]
fn a_trace_shows_values_and_stored_bytes() {
    let function = "define half @f(ptr %p, float %x) {
      %h = fptrunc float %x to half
      store half %h, ptr %p
      ret half %h
    }";
    let trace = interpret(&module(function), "f", &["any", "1.5"]).unwrap();
    assert_eq!(lines(&trace.inputs)[1], "float %x: 1.5 (0x3FC00000)");
    assert_eq!(lines(&trace.values), ["%h = fptrunc float %x to half: 1.5 (0x3E00)"]);
    assert_eq!(lines(&trace.outcome), ["leaves at %p+0: 00 3e", "returns: 1.5 (0x3E00)"]);
}

#[test]
fn a_trace_has_a_column_for_each_lane() {
    let expected = "\
Inputs:
  lane                                          0      1      2
  i1 %p                                         true   false  true
Values:
  lane                                          0      1      2
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %p)  5      5      5
Outcome:
  lane                                          0      1      2
  lanes together at line 3                      {0-2}  {0-2}  {0-2}
  returns                                       5      5      5
";
    assert_eq!(interpret(&module(BALLOT), "f", &["true;false;true"]).unwrap().to_string(), expected);
}

#[test]
fn full_waves_run() {
    for (lanes, ballot) in [(32, "1431655765 (0x55555555)"), (64, "6148914691236517205 (0x5555555555555555)")] {
        let votes: Vec<String> = (0..lanes).map(|lane| (lane % 2 == 0).to_string()).collect();
        let trace = interpret(&module(BALLOT), "f", &[votes.join(";")]).unwrap();
        assert_eq!(trace.outcome[0].cells, vec![format!("{{0-{}}}", lanes - 1); lanes]);
        assert_eq!(trace.outcome[1].cells, vec![ballot; lanes]);
    }
}

#[test]
fn an_intrinsic_without_a_model_is_given_no_value() {
    let text = "define i8 @f(i8 %x) {\n  %r = call i8 @llvm.clmul.i8(i8 %x, i8 %x)\n  ret i8 %r\n}";
    let error = interpret(&module(text), "f", &["0"]).err().unwrap();
    assert!(error.to_string().contains("the meaning of @llvm.clmul"), "{error}");
}
