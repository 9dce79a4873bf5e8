//! `check` on pairs that the user gives.

use crate::sandbox::{Sandbox, function};

fn doubling(source: &str, target: &str) -> String {
    function(source, "mul i8 %x, 2") + &function(target, "shl i8 %x, 1")
}

#[test]
fn pairs_every_suffix_in_one_file() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.ll", doubling("src", "tgt") + &function("src_2", "add i8 %x, 1") + &function("tgt_2", "or i8 %x, 1"));
    let run = sandbox.run("check a.ll --json").exits(1);
    assert_eq!(run.fields(&["file", "function", "verdict"]), ["a.ll src proved", "a.ll src_2 miscompile"]);
    let shown = sandbox.run("check a.ll").exits(1).stdout;
    assert!(
        ["add i8 %x, 1", "or i8 %x, 1", "1 proved, 1 miscompile"].iter().all(|part| shown.contains(part)),
        "{shown}"
    );
}

#[test]
fn a_source_without_its_target_is_no_success() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", doubling("src", "tgt") + &function("src1", "add i8 %x, 1"));
    assert_eq!(sandbox.run("check a.ll --json").exits(3).verdicts(), ["src proved", "src1 unsupported"]);
}

#[test]
fn a_target_that_names_itself_means_the_source() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", "define ptr @src() {\n  ret ptr @src\n}\ndefine ptr @tgt() {\n  ret ptr @tgt\n}\n");
    sandbox.run("check a.ll").exits(0);
}

#[test]
fn internal_functions_may_change_or_go_but_external_ones_must_stay() {
    let sandbox = Sandbox::new();
    let with = |linkage: &str, text: String| text.replace("define", &format!("define {linkage}"));
    let kept = function("f", "add i8 %x, %y");
    let optional = with("linkonce_odr", function("g", "add i8 %x, 1"));
    sandbox.write("src.ll", kept.clone() + &optional + &with("internal", function("h", "add i8 %x, 1")));
    sandbox.write("tgt.ll", kept.clone() + &with("internal", function("h", "add i8 %x, 2")));
    assert_eq!(sandbox.run("check src.ll tgt.ll --json").exits(0).verdicts(), ["f unchanged"]);
    sandbox.write("src.ll", kept + &function("g", "add i8 %x, 1"));
    assert_eq!(sandbox.run("check src.ll tgt.ll --json").exits(1).verdicts(), ["f unchanged", "g invalid-ir"]);
    sandbox.write("only.ll", with("internal", function("h", "add i8 %x, 1")));
    sandbox.run("check only.ll only.ll").exits(3);
}

#[test]
fn bad_input_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("f.ll", function("f", "add i8 %x, %y"));
    sandbox.write("g.ll", function("g", "add i8 %x, %y"));
    sandbox.write("syntax.ll", function("f", "add i8 %x,, %y"));
    sandbox.write("types.ll", function("f", "fadd i8 %x, %y"));
    sandbox.write("wide.ll", function("f", "add i8 %x, %y").replace("i8", "i16"));
    sandbox.run("check syntax.ll f.ll").complains(&["syntax.ll:2:"]);
    sandbox.run("check f.ll types.ll").complains(&["types.ll:2:"]);
    sandbox.run("check f.ll wide.ll").complains(&["f.ll:1:", "signatures differ"]);
    sandbox.run("check f.ll g.ll").complains(&["f.ll and g.ll", "no function in common"]);
    sandbox.run("check f.ll").complains(&["f.ll", "@src and @tgt"]);
    sandbox.run("check f.ll absent.ll").complains(&["absent.ll", "No such file"]);
    sandbox.run("check f.ll --llvm 99 --passes gvn").complains(&["LLVM 99 is not installed"]);
    sandbox.run("check f.ll --passes gvn").complains(&["--llvm"]);
    sandbox.run("check f.ll --llvm 16 --passes gnv").complains(&["unknown pass name 'gnv'"]);
    sandbox.run("check f.ll --llvm rust --passes gvn").complains(&["no Rust pass `gvn`"]);
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.ll",
        format!("\u{feff}; größe\n{}", doubling("src", "tgt")).replace('\n', "\r\n").replace("  ", "\t"),
    );
    assert_eq!(sandbox.run("check a.ll --json").exits(0).verdicts(), ["src proved"]);
}

#[test]
fn folders_are_judged_in_order_and_past_a_bad_file() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (10..20).map(|n| format!("tests/{n}/a.ll")).collect();
    names.iter().for_each(|name| sandbox.write(name, doubling("src", "tgt")));
    sandbox.write("tests/notes.txt", "no IR");
    assert_eq!(sandbox.run("check tests --json --jobs 3").exits(0).fields(&["file"]), names);
    sandbox.write("tests/0.ll", "no IR");
    assert_eq!(sandbox.run("check tests --json").exits(2).fields(&["file"]), names);
}
