//! What earlier releases wrote still opens. `format-1` holds the output of release 0.1.0, less the pages.

use crate::sandbox::Sandbox;

fn with_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    let files = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format-1/.");
    assert!(sandbox.command("cp", "-r").args([files, "."]).status().unwrap().success());
    sandbox
}

#[test]
fn a_folder_is_reported_whole() {
    let sandbox = with_format_1();
    sandbox.run("report llvm --out merged");
    let (old, new) = (sandbox.json("llvm/summary.json"), sandbox.json("merged/summary.json"));
    assert_eq!(old["findings"].as_object().unwrap().len(), 3);
    for key in ["functions", "verdicts", "findings", "features"] {
        assert_eq!(old[key], new[key], "{key}");
    }
}

#[test]
fn a_campaign_resumes_under_the_defaults_that_it_began_with() {
    let sandbox = with_format_1();
    let before = sandbox.json("rust/summary.json");
    sandbox.run("fuzz --llvm rust --passes cleanup --count 60 --out rust").exits(0);
    let after = sandbox.json("rust/summary.json");
    assert_eq!((&after["settings"], &after["functions"]), (&before["settings"], &60.into()));
}

#[test]
fn a_known_finding_stays_known_under_the_id_that_its_source_now_gets() {
    let sandbox = with_format_1();
    let fuzz = "fuzz --llvm 16 --passes instcombine --profile fp16 --count 100 --prove 0 --batch-size 200 --json";
    let findings = sandbox.run(&format!("{fuzz} --known known.toml")).exits(0).lines();
    assert!(!findings.is_empty());
    let known = sandbox.read("known.toml");
    assert!(findings.iter().all(|finding| !known.contains(finding["id"].as_str().unwrap())));
}
