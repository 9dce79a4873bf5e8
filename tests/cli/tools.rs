//! `opt`, `run`, `gen`, `doctor` and `completions`.

use crate::sandbox::{LOCKSTEP, Run, Sandbox, function};
use lockstep::campaign::pipelines;
use lockstep::compiler::{Compiler, Pipeline};
use lockstep::toolchain::Toolchain;
use rand::SeedableRng;
use std::collections::HashSet;

#[test]
fn opt_prints_what_it_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", format!("; a comment\n{}", function("f", "add   nsw i8 %x,%y")));
    assert_eq!(sandbox.run("opt a.ll").exits(0).stdout.trim(), function("f", "add nsw i8 %x, %y").trim());
    sandbox.run("opt a.ll --passes gvn").complains(&["no Rust pass `gvn`"]);
}

#[test]
fn run_shows_values_and_undefined_behaviour() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", function("f", "sdiv i8 %x, %y") + &function("g", "add nsw i8 %x, %y"));
    assert!(sandbox.run("run a.ll --function f --args -126 -3").exits(0).stdout.contains("42"));
    assert_eq!(sandbox.run("run a.ll --function f --args 1 0 --json").exits(0).verdicts(), ["f undefined"]);
    assert!(sandbox.run("run a.ll --function @g --args 127 1").exits(0).stdout.contains("poison"));
    sandbox.run("run a.ll --args 1 2").complains(&["--function"]);
    sandbox.run("run a.ll --function f --args 1").complains(&["a.ll:1: @f"]);
}

#[test]
fn seeds_repeat_and_share_nothing() {
    let sandbox = Sandbox::new();
    let generate = |seed: u32| sandbox.run(&format!("gen --seed {seed} --count 30")).exits(0).stdout;
    let names = |text: &str| -> HashSet<_> {
        lockstep::check::visible_names(&lockstep::input::parse(text.as_bytes()).unwrap()).into_iter().collect()
    };
    let (first, second) = (generate(1), generate(2));
    assert_eq!(first, generate(1));
    assert_eq!(names(&first).len(), 30);
    assert!(names(&first).is_disjoint(&names(&second)));
}

#[test]
fn a_version_is_found_in_a_prefix_that_the_user_names() {
    let sandbox = Sandbox::new();
    sandbox.write("vendor/bin/notes", "");
    sandbox.mock("vendor/bin/opt", "");
    let doctor = sandbox.command(LOCKSTEP, "doctor --json").env("LOCKSTEP_LLVM_PATH", sandbox.path("vendor")).output();
    let items = Run::from(doctor.unwrap()).exits(0).fields(&["name", "found"]);
    assert!(items.iter().any(|item| item.starts_with("--llvm 22 Mock LLVM version 22")), "{items:?}");
    assert!(items.iter().any(|item| item.starts_with("--llvm 16 ")), "{items:?}");
    assert!(sandbox.run("doctor --llvm vendor").exits(0).stdout.contains("no llvm-dis"));
}

#[test]
fn completions_know_the_options() {
    assert!(Sandbox::new().run("completions bash").exits(0).stdout.contains("--undef-inputs"));
}

#[test]
fn every_version_accepts_the_pipelines_that_campaigns_draw() {
    for version in ["14", "16", "22"] {
        let toolchain = Toolchain::find(version).unwrap();
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        let drawn = (0..300).map(|_| pipelines::draw(&mut rng, &[&toolchain]).0);
        let spellings = pipelines::stages(&[&toolchain]).into_iter().flat_map(|stage| stage.spellings);
        let all: Vec<Pipeline> = drawn.chain(spellings.map(|spelling| spelling.parse().unwrap())).collect();
        // One run parses them all.
        let is_module_level =
            |passes: &str| ["default", "cgscc", "always", "ipsccp", "global"].iter().any(|p| passes.starts_with(p));
        let nest = |Pipeline { passes, .. }: &Pipeline| {
            if is_module_level(passes) { passes.clone() } else { format!("function({passes})") }
        };
        let flags: HashSet<_> = all.iter().flat_map(|pipeline| pipeline.flags.clone()).collect();
        let together =
            Pipeline { passes: all.iter().map(nest).collect::<Vec<_>>().join(","), flags: flags.into_iter().collect() };
        let compiler = Compiler { timeout: std::time::Duration::from_secs(120), ..Compiler::new(toolchain, together) };
        assert_eq!(compiler.refusal_of_nothing().unwrap(), None, "LLVM {version}");
    }
}
