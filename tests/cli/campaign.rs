//! `fuzz`: findings, their origins, shards, known findings and corpora.

use crate::sandbox::{Sandbox, function};
use serde_json::Value;

pub const CRASH_ON_XOR: &str = "has ' xor ' && echo 'LLVM ERROR: cannot select xor' >&2 && exit 1";

/// A small campaign in which some functions hold a `xor`.
const SMALL: &str = "--profile int --passes any --count 60 --prove 0";

fn count(summary: &Value, verdict: &str) -> u64 {
    summary["verdicts"][verdict].as_u64().unwrap()
}

#[test]
fn a_sound_compiler_passes_and_every_function_is_counted() {
    let sandbox = Sandbox::new();
    sandbox.run("fuzz --llvm rust --count 130 --out out").exits(0);
    let summary = sandbox.json("out/summary.json");
    assert_eq!(summary["verdicts"].as_object().unwrap().values().filter_map(Value::as_u64).sum::<u64>(), 130);
    assert!(!summary["rules"].as_object().unwrap().is_empty());
    assert!(!summary["features"].as_object().unwrap().is_empty());
    assert_eq!(sandbox.read("out/batches.csv").lines().count() as u64, summary["batches"].as_u64().unwrap() + 1);
    assert_eq!(sandbox.read("out/findings.csv").lines().count(), 1);
}

#[test]
fn one_bug_hit_many_times_is_one_row() {
    let sandbox = Sandbox::new();
    sandbox.mock("opt", CRASH_ON_XOR);
    let lines = sandbox.run(&format!("fuzz --llvm ./opt {SMALL} --out out --json")).exits(1).lines();
    let summary = sandbox.json("out/summary.json");
    assert!(count(&summary, "crash") > 1);
    assert_eq!(count(&summary, "crash") + count(&summary, "unchanged"), 60);
    let [finding] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!((&finding["verdict"], &finding["hits"]), (&"crash".into(), &summary["verdicts"]["crash"]));
    assert!(sandbox.read(&format!("out/findings/{}/src.ll", finding["id"].as_str().unwrap())).contains("xor"));
}

#[test]
fn only_what_the_patched_side_brings_fails_a_comparison() {
    let sandbox = Sandbox::new();
    sandbox.mock("good", "");
    sandbox.mock("bad", CRASH_ON_XOR);
    sandbox.mock("strict", "has ' xor ' && echo 'error: no xor' >&2 && exit 1");
    let cases = [
        ("good", "bad", "crash introduced", 1),
        ("bad", "good", "crash fixed", 0),
        ("bad", "bad", "crash existing", 0),
        ("good", "strict", "refused introduced", 1),
        ("strict", "good", "refused fixed", 0),
    ];
    for (stock, patched, finding, status) in cases {
        let options = SMALL.replace("60", "25");
        let run = sandbox.run(&format!("fuzz --llvm ./{stock} --llvm ./{patched} {options} --json")).exits(status);
        assert_eq!(run.fields(&["verdict", "origin"]), [finding]);
    }
}

#[test]
fn a_campaign_that_judges_nothing_is_no_success() {
    let sandbox = Sandbox::new();
    sandbox.mock("opt", "echo 'error: not today' >&2; exit 1");
    assert!(sandbox.run(&format!("fuzz --llvm ./opt {SMALL}")).exits(3).stdout.contains("not today"));
    sandbox.run("fuzz --llvm 16 --passes gnv --out typo").complains(&["unknown pass name"]);
    assert!(!sandbox.path("typo").exists());
}

#[test]
fn jobs_and_shards_do_not_change_the_results() {
    let sandbox = Sandbox::new();
    sandbox.mock("opt", CRASH_ON_XOR);
    let fuzz = format!("fuzz --llvm ./opt {SMALL} --batch-size 64");
    sandbox.run(&format!("{fuzz} --jobs 3 --out whole")).exits(1);
    for shard in 1..=3 {
        sandbox.run(&format!("{fuzz} --jobs 1 --shard {shard}/3 --out part{shard}"));
    }
    sandbox.run("report part1 part2 part3 --out merged");
    let (whole, merged) = (sandbox.json("whole/summary.json"), sandbox.json("merged/summary.json"));
    for key in ["functions", "verdicts", "findings", "features"] {
        assert_eq!(whole[key], merged[key], "{key}");
    }
}

#[test]
fn known_findings_keep_a_campaign_green_until_they_are_gone() {
    let sandbox = Sandbox::new();
    sandbox.mock("opt", CRASH_ON_XOR);
    let fuzz = format!("fuzz --llvm ./opt {} --known known.toml", SMALL.replace("60", "25"));
    sandbox.run(&fuzz).complains(&["known.toml"]);
    sandbox.run(&format!("{fuzz} --update-known")).exits(0);
    sandbox.write("known.toml", format!("\u{feff}{}", sandbox.read("known.toml").replace('\n', "\r\n")));
    assert!(sandbox.run(&fuzz).exits(0).stdout.contains("(known)"));
    // Not meeting a finding does not show that it is gone.
    let elsewhere = "fuzz --llvm ./opt --passes any --profile large-align --count 1 --known known.toml";
    assert!(!sandbox.run(elsewhere).exits(0).stdout.contains("no longer reproduces"));

    sandbox.mock("opt", "has ' xor ' && echo 'LLVM ERROR: something new' >&2 && exit 1");
    sandbox.run(&fuzz).exits(1);
    sandbox.mock("opt", "");
    assert!(sandbox.run(&fuzz).exits(0).stdout.contains("no longer reproduces"));
    sandbox.write("known.toml", "format = 2\n");
    sandbox.run(&fuzz).complains(&["known.toml", "format 2"]);
}

#[test]
fn a_corpus_reaches_what_the_generators_do_not() {
    let sandbox = Sandbox::new();
    sandbox.mock("opt", "has 'call i8 @vendor_op' && kill -SEGV $$");
    let module = function("f", "call i8 @vendor_op(i8 %x)") + "declare i8 @vendor_op(i8)\n";
    sandbox.write("tests/a.ll", format!("; RUN: opt -S -passes=vendor-pass < %s | FileCheck %s\n{module}"));
    sandbox.write("tests/broken.ll", "define");
    let fuzz = "fuzz --llvm ./opt --count 24 --batch-size 16";
    sandbox.run(fuzz).exits(0);
    assert!(sandbox.run(&format!("{fuzz} --corpus tests")).exits(1).stderr.contains("broken.ll:1"));
    sandbox.mock("opt", "");
    sandbox.run(&format!("{fuzz} --corpus tests --out out")).exits(0);
    assert!(sandbox.read("out/batches.csv").contains("tests/a.ll,vendor-pass,"));
}
