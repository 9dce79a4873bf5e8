//! Campaigns that are killed, starved or pointed at the wrong folder.

use crate::campaign::CRASH_ON_XOR;
use crate::sandbox::{LOCKSTEP, Run, Sandbox, wait_until};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

const FUZZ: &str =
    "fuzz --llvm ./opt --profile int --passes any --count 48 --batch-size 32 --jobs 1 --compile-timeout 300s";

/// A crashing compiler that can be made to stall, in a grandchild, on the function whose name is in the file `stall`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let stall =
        "[ -e stall ] && has \"$(cat stall)\" && { sleep 1000 & echo $PPID $! > pids.new; mv pids.new pids; wait; }";
    sandbox.mock("opt", &format!("{stall}\n{CRASH_ON_XOR}"));
    sandbox
}

/// Starts the campaign and lets it run into the function at `index`. Gives the ids of its worker and the grandchild.
fn start_until(sandbox: &Sandbox, index: u64) -> (Child, [i32; 2]) {
    sandbox.write("stall", format!("@f{}(", lockstep::campaign::function_seed(1, index)));
    let mut command = sandbox.command(LOCKSTEP, &format!("{FUZZ} --out out"));
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| sandbox.path("pids").exists());
    let pids: Vec<_> = sandbox.read("pids").split_whitespace().map(|pid| pid.parse().unwrap()).collect();
    ["pids", "stall"].iter().for_each(|name| fs::remove_file(sandbox.path(name)).unwrap());
    (child, pids.try_into().unwrap())
}

fn signal(pid: i32, signal: i32) {
    // SAFETY: a plain system call, aimed at a process that this test started.
    assert_eq!(unsafe { libc::kill(pid, signal) }, 0);
}

fn is_running(pid: i32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[track_caller]
fn assert_same_as_an_undisturbed_run(sandbox: &Sandbox) {
    sandbox.run(&format!("{FUZZ} --out calm")).exits(1);
    let (calm, out) = (sandbox.json("calm/summary.json"), sandbox.json("out/summary.json"));
    for key in ["functions", "verdicts", "findings", "features", "complete"] {
        assert_eq!(calm[key], out[key], "{key}");
    }
    let table = csv::Reader::from_path(sandbox.path("out/batches.csv")).unwrap().into_deserialize();
    let rows: Vec<BTreeMap<String, String>> = table.map(Result::unwrap).collect();
    assert_eq!(rows.iter().map(|row| row["functions"].parse::<u64>().unwrap()).sum::<u64>(), 48);
}

#[test]
fn resumes_after_each_kind_of_kill_and_leaves_no_process() {
    let sandbox = sandbox();
    for (index, how) in [(10, libc::SIGINT), (22, libc::SIGTERM), (38, libc::SIGKILL)] {
        let (mut campaign, descendants) = start_until(&sandbox, index);
        signal(campaign.id().cast_signed(), how);
        assert!(!campaign.wait().unwrap().success());
        wait_until(|| !descendants.into_iter().any(is_running));
        assert_eq!(sandbox.json("out/summary.json")["complete"], false);
    }
    assert!(sandbox.json("out/summary.json")["functions"].as_u64().unwrap() >= 20);
    // A row that was being written.
    sandbox.write("out/batches.csv", sandbox.read("out/batches.csv") + "11,0,4,\"cut");
    sandbox.run(&format!("{FUZZ} --out out")).exits(1);
    assert_same_as_an_undisturbed_run(&sandbox);
}

#[test]
fn survives_the_death_of_a_worker() {
    let sandbox = sandbox();
    let (mut campaign, [worker, _]) = start_until(&sandbox, 10);
    signal(worker, libc::SIGKILL);
    assert_eq!(campaign.wait().unwrap().code(), Some(1));
    assert_eq!(sandbox.json("out/summary.json")["oracle_faults"], 1);
    assert_same_as_an_undisturbed_run(&sandbox);
}

#[test]
fn resumes_after_a_full_disk() {
    let sandbox = sandbox();
    for blocks in [0, 1, 3] {
        let script = format!("-c 'trap \"\" XFSZ; ulimit -f {blocks}; exec \"$0\" {FUZZ} --out out'");
        Run::from(sandbox.command("sh", &script).arg(LOCKSTEP).output().unwrap()).complains(&["cannot write"]);
    }
    sandbox.run(&format!("{FUZZ} --out out")).exits(1);
    assert_same_as_an_undisturbed_run(&sandbox);
}

#[test]
fn a_larger_count_goes_on_in_the_middle_of_a_batch() {
    let sandbox = sandbox();
    sandbox.run(&format!("{} --out out", FUZZ.replace("48", "14")));
    assert_eq!(sandbox.json("out/summary.json")["functions"], 14);
    sandbox.run(&format!("{FUZZ} --out out")).exits(1);
    assert_same_as_an_undisturbed_run(&sandbox);
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

#[test]
fn a_folder_that_is_busy_foreign_or_newer_stays_untouched() {
    let sandbox = sandbox();
    let refuses = |options: &str, reason: &str| {
        let before = contents(&sandbox.path("out"));
        sandbox.run(&format!("{FUZZ} --out out {options}")).complains(&[reason]);
        assert!(before == contents(&sandbox.path("out")));
    };
    let (mut campaign, _) = start_until(&sandbox, 0);
    refuses("", "in use");
    campaign.kill().unwrap();
    campaign.wait().unwrap();
    refuses("--seed 2", "another campaign: its `seed` is 1, not 2");
    sandbox.mock("opt", "# rebuilt");
    refuses("", "`builds`");
    sandbox.write("out/summary.json", r#"{"format": 2, "settings": "anything"}"#);
    refuses("", "format 2");
    fs::remove_file(sandbox.path("out/summary.json")).unwrap();
    refuses("", "no summary.json");
}
