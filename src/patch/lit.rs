//! The pipelines in the `RUN:` lines of LLVM's tests.

use super::pipelines::only_reports;
use crate::compiler::{Pipeline, reordering};

/// The runs of `opt` or `llc` on the test itself, without the flags that choose an output or ask for reports.
pub fn pipelines(test: &str) -> Vec<Pipeline> {
    let lines =
        test.lines().filter_map(|line| line.strip_prefix(';')?.trim_start_matches([';', ' ']).strip_prefix("RUN:"));
    let script = lines.map(str::trim).collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    let mut pipelines = Vec::new();
    for pipeline in script.lines().filter_map(pipeline) {
        if !pipelines.contains(&pipeline) {
            pipelines.push(pipeline);
        }
    }
    pipelines
}

fn pipeline(command: &str) -> Option<Pipeline> {
    let words = shlex::split(command.split('|').next()?)?;
    let (program, arguments) = words.split_first()?;
    let mut flags: Vec<String> = Vec::new();
    let mut reads_the_test = false;
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(word) = arguments.next() {
        match word {
            "%s" | "<%s" => reads_the_test = true,
            "<" | "-" | "2>&1" => {}
            "-o" | ">" | "2>" => drop(arguments.next()),
            _ if word.starts_with(['>', '2']) && word.contains('>') => {}
            _ if word.starts_with('-') => flags.push(format!("-{}", word.trim_start_matches('-'))),
            // A flag's value, given as a word of its own.
            _ => flags.last_mut().filter(|flag| !flag.contains('='))?.extend(["=", word]),
        }
    }
    let mut passes = String::new();
    flags.retain(|flag| match flag.split_once('=').unwrap_or((flag, "")) {
        ("-passes" | "-p", value) => {
            passes = value.to_owned();
            false
        }
        ("-S" | "-o" | "-disable-output" | "-disable-verify" | "-filetype" | "-enable-debugify", _) => false,
        (name, _) => !only_reports(name),
    });
    flags.extend(reordering::revocation(&flags));
    // Any other substitution is a file that only lit provides.
    let is_complete = reads_the_test && !flags.iter().any(|flag| flag.contains('%'));
    match program.as_str() {
        "llc" if is_complete => Some(Pipeline::back_end(flags)),
        "opt" if is_complete && !only_reports(&passes.replace("no-verify-fixpoint", "")) => {
            Some(Pipeline { passes, flags })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    fn read(test: &str) -> Vec<String> {
        super::pipelines(test).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn keeps_what_decides_the_output() {
        let test = "; RUN: opt < %s -passes='loop-mssa(licm)' -S -debug-only=licm 2>&1 | FileCheck %s\n\
                    ; RUN: opt --passes=loop-unroll -unroll-count 2 \\\n; RUN:   %s -o - -S > %t\n\
                    ; RUN: opt %s -p 'loop-mssa(licm)' -disable-output\n\
                    ; RUN: opt -gvn -S %s\n\
                    ; RUN: llc -O0 -mtriple=spirv64 %s -o - -filetype=obj | spirv-val\n";
        assert_eq!(read(test), ["loop-mssa(licm)", "loop-unroll -unroll-count=2", "-gvn", "llc -O0 -mtriple=spirv64"]);
    }

    #[test]
    fn a_forced_vector_width_licenses_no_reordering() {
        let run = "loop-vectorize -force-vector-width=4";
        let strict = format!("{run} -hints-allow-reordering=false");
        for command in [run, &strict] {
            assert_eq!(read(&format!("; RUN: opt %s -passes={command}\n")), [strict.as_str()]);
        }
    }

    #[test]
    fn leaves_out_runs_that_cannot_be_repeated_or_change_nothing() {
        let commands =
            ["not opt %s", "opt %t.bc -passes=gvn", "opt %s -profile=%S/a", "opt %s -passes=dot-cfg", "llvm-as %s"];
        for command in commands {
            assert_eq!(read(&format!("; RUN: {command}\n")), [""; 0], "{command}");
        }
    }
}
