//! A scratch folder to run `lockstep` in, and mock compilers for it.

use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const LOCKSTEP: &str = env!("CARGO_BIN_EXE_lockstep");

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap_or_default()
    }

    /// A compiler that runs `script` with its input in `$ir`, then prints `$ir`. `has X` tests whether that holds X.
    pub fn mock(&self, name: &str, script: &str) {
        let text = format!(
            "#!/bin/sh\n\
             [ \"$1\" = --version ] && echo 'Mock LLVM version 22.0.0' && exit\n\
             ir=$(cat)\n\
             has() {{ case $ir in *\"$1\"*) ;; *) return 1 ;; esac; }}\n\
             edit() {{ ir=$(printf '%s\\n' \"$ir\" | sed \"$1\"); }}\n\
             {script}\n\
             printf '%s\\n' \"$ir\"\n"
        );
        // A file that another test's child still has open for writing could not be run, so let `cp` write it.
        self.write("draft", text);
        assert!(self.command("cp", &format!("draft {name}")).status().unwrap().success());
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(args).unwrap()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        self.command(LOCKSTEP, args).output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts status 2 and an error with each of these parts.
    #[track_caller]
    pub fn complains(self, parts: &[&str]) {
        let run = self.exits(2);
        assert!(parts.iter().all(|part| run.stderr.contains(part)), "{parts:?} in {}", run.stderr);
        assert!(!run.stderr.contains("internal error"), "{}", run.stderr);
    }

    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// These fields of each line of JSON, with spaces between them.
    pub fn fields(&self, names: &[&str]) -> Vec<String> {
        let join =
            |line: &Value| names.iter().map(|name| line[name].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ");
        self.lines().iter().map(join).collect()
    }

    pub fn verdicts(&self) -> Vec<String> {
        self.fields(&["function", "verdict"])
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// An `i8` function of `%x` and `%y` that returns the result of one instruction.
pub fn function(name: &str, instruction: &str) -> String {
    format!("define i8 @{name}(i8 %x, i8 %y) {{\n  %r = {instruction}\n  ret i8 %r\n}}\n")
}
