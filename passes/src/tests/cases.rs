//! Runs the files in `cases/`. docs/passes.md describes their directives.

use super::judge::{judge, options, reread, with_oracle};
use crate::{Pass, Pipeline, RuleCounts};
use lockstep_ir::{LlvmVersion, Module, Name, print_function, read, verify};
use lockstep_oracles::{Effort, Oracle, Verdict};
use std::path::Path;
use std::process::Command;

#[test]
fn each_case_does_as_it_says_and_is_valid() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let mut failures = Vec::new();
    let mut covered = Vec::new();
    with_oracle(|oracle| {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let file = File::read(&path);
            failures.extend(file.check_with_llvm().err().map(|problem| format!("{}: {problem}", path.display())));
            for (name, directives) in &file.cases {
                let problem = file.check(oracle, name, directives).err();
                failures.extend(problem.map(|problem| format!("{}: @{name}: {problem}", path.display())));
                covered.push((file.pass(), directives.iter().any(|(key, _)| key == "stays")));
            }
        }
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    for &pass in Pass::ALL {
        assert!(covered.contains(&(pass, false)) && covered.contains(&(pass, true)), "{pass} lacks a kind of case");
    }
}

type Directives = Vec<(String, String)>;

struct File {
    module: Module,
    pipeline: Pipeline,
    version: LlvmVersion,
    cases: Vec<(Name, Directives)>,
}

impl File {
    fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let module = read(text.as_bytes()).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        verify(&module).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut file = Self { module, pipeline: Pipeline::default(), version: LlvmVersion::LATEST, cases: Vec::new() };
        let mut directives = Vec::new();
        for line in text.lines() {
            match line.strip_prefix("; ").map(|directive| directive.split_once(": ").unwrap_or((directive, ""))) {
                Some(("passes", pipeline)) => file.pipeline = pipeline.parse().unwrap(),
                Some(("llvm", version)) => file.version = LlvmVersion(version.parse().unwrap()),
                Some((key, value)) => directives.push((key.to_owned(), value.to_owned())),
                None if line.starts_with("define") && !directives.is_empty() => {
                    let name = line.split_once('@').and_then(|(_, rest)| rest.split_once('(')).unwrap().0;
                    file.cases.push((Name::new(name), std::mem::take(&mut directives)));
                }
                None => {}
            }
        }
        file
    }

    fn pass(&self) -> Pass {
        self.pipeline.steps().last().expect("the file names its passes").pass
    }

    fn check_with_llvm(&self) -> Result<(), String> {
        let mut module = self.module.clone();
        self.pipeline.run(&mut module, &mut RuleCounts::default());
        let output = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&output, module.to_string()).unwrap();
        let opt = format!("opt-{}", self.version);
        let run = Command::new(&opt).args(["-passes=verify", "-disable-output"]).arg(output.path()).output();
        let run = run.map_err(|error| format!("cannot run {opt}, which ci/setup installs: {error}"))?;
        // Bad debug information gives only a warning.
        (run.status.success() && run.stderr.is_empty()).then_some(()).ok_or(String::from_utf8_lossy(&run.stderr).into())
    }

    fn check(&self, oracle: &mut Oracle, name: &Name, directives: &Directives) -> Result<(), String> {
        let before = self.module.extract([name]);
        let (mut after, mut counts) = (before.clone(), RuleCounts::default());
        self.pipeline.run(&mut after, &mut counts);
        let after = reread(&after)?;
        let text = print_function(&after, &after.functions[name]);
        let fired = |rule: &str| counts.iter().any(|(fired, _)| fired == format!("{}/{rule}", self.pass()));
        for (key, value) in directives {
            let holds = match key.as_str() {
                "stays" => counts.is_empty() && after.to_string() == before.to_string(),
                "fires" => value.split(' ').all(fired),
                "has" => text.contains(value),
                "lacks" => !text.lines().skip(1).any(|line| line.contains(value)),
                _ => false,
            };
            if !holds {
                return Err(format!("`{key}: {value}` does not hold after {counts:?}\n{text}"));
            }
        }
        match judge(oracle, [&before, &after], name, self.pass(), &options(Effort::Prove, self.version))? {
            Verdict::Proved { .. } | Verdict::Bounded { .. } | Verdict::Unchanged => Ok(()),
            undecided => Err(format!("the oracle says {undecided}\n{text}")),
        }
    }
}
