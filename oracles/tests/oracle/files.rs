//! Judges the pairs in `tests/pairs`.
//!
//! Each `@src_NAME` is judged against `@tgt_NAME`. The lines before it say what to expect:
//!
//! - `; expect: VERDICT`, or `; expect with OPTION...: VERDICT` for `unroll=N`, `lanes=N`, `semantics=N`, `undef-inputs`;
//! - `; reversed: VERDICT`, with the same options, for the target judged against the source.
//!
//! An unsupported construct's line is counted from the `define` of its side.

use crate::support::{assert_none, module, patient, subject};
use lockstep_ir::{LlvmVersion, Module};
use lockstep_oracles::{Options, Oracle, Side, Verdict};
use std::path::Path;

/// One test for each file, so that they run in parallel and can be picked by name.
macro_rules! files {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            // The oracle recurses.
            let thread = std::thread::Builder::new().stack_size(256 << 20);
            assert_none(&thread.spawn(|| faults(stringify!($name))).unwrap().join().unwrap());
        })*

        #[test]
        fn every_file_has_a_test() {
            let stem = |entry: std::fs::DirEntry| entry.path().file_stem().unwrap().to_string_lossy().into_owned();
            let mut found: Vec<String> = std::fs::read_dir(FOLDER).unwrap().flatten().map(stem).collect();
            found.sort();
            assert_eq!(found, [$(stringify!($name)),*]);
        }
    };
}

files! {
    address_spaces amd atomics attributes barriers calls control denormals fast_math floats heap integers intel memory
    memory_intrinsics metadata nan_bits nvidia opencl pointers poison reconvergence simd_control_flow spirv target_types
    tokens unsupported vectors
}

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pairs");

fn faults(file: &str) -> Vec<String> {
    let text = std::fs::read_to_string(Path::new(FOLDER).join(file).with_extension("ll")).unwrap();
    let module = module(&text);
    let mut oracle = Oracle::default();
    let mut expectations = Vec::new();
    let mut faults = Vec::new();
    for line in text.lines() {
        if line.starts_with("; expect") || line.starts_with("; reversed") {
            expectations.push(line[2..].split_once(": ").expect("an expectation has a colon"));
        } else if let Some((_, rest)) = line.strip_prefix("define").and_then(|line| line.split_once("@src_")) {
            let name = rest.split('(').next().unwrap();
            assert!(!expectations.is_empty(), "@src_{name} has no expectation");
            for (request, expected) in expectations.drain(..) {
                let mut names = [format!("src_{name}"), format!("tgt_{name}")];
                if request.starts_with("reversed") {
                    names.reverse();
                }
                let (found, details) = outcome(&mut oracle, &module, &text, &names, &options(request));
                if found != expected {
                    faults.push(format!("{file}.ll: {name}, {request}: {expected}, but found: {found}\n{details}"));
                }
            }
        }
    }
    assert_eq!(expectations, [], "no pair follows");
    faults
}

fn options(request: &str) -> Options {
    let mut options = patient();
    for option in request.split(' ').skip(2) {
        match option.split_once('=').map(|(name, value)| (name, value.parse().unwrap())) {
            Some(("unroll", value)) => options.unroll = Some(value),
            Some(("lanes", value)) => options.lanes = Some(value),
            Some(("semantics", value)) => options.semantics = LlvmVersion(value),
            None if option == "undef-inputs" => options.undef_inputs = true,
            _ => panic!("unknown option {option}"),
        }
    }
    options
}

/// The verdict as the files spell it, and what else helps to understand it.
fn outcome(
    oracle: &mut Oracle,
    module: &Module,
    text: &str,
    names: &[String; 2],
    options: &Options,
) -> (String, String) {
    let verdict = oracle.judge(subject(module, &names[0]), subject(module, &names[1]), options).unwrap();
    let limit = |name: &str, value: Option<u32>| value.map_or(String::new(), |value| format!(" {name}={value}"));
    let spelling = match &verdict {
        Verdict::Proved { undef_inputs } | Verdict::Bounded { undef_inputs, .. }
            if *undef_inputs != options.undef_inputs =>
        {
            "a proof for other inputs".into()
        }
        Verdict::Proved { .. } => "proved".into(),
        Verdict::Bounded { unroll, lanes, .. } => {
            format!("bounded{}{}", limit("unroll", *unroll), limit("lanes", *lanes))
        }
        Verdict::Unchanged => "unchanged".into(),
        Verdict::Tested { .. } => "tested".into(),
        Verdict::Vacuous => "vacuous".into(),
        Verdict::Unsupported(unsupported) => {
            let header = format!("@{}(", names[usize::from(unsupported.side == Side::Target)]);
            let first = text.lines().position(|line| line.contains(&header)).unwrap() as i64 + 1;
            let line = i64::from(unsupported.line) - first;
            format!("unsupported at {}{line:+}, {}", unsupported.side, unsupported.construct)
        }
        Verdict::ModelDependent { .. } => "model-dependent".into(),
        Verdict::Miscompile { witness } => format!("miscompile {:?}", witness.kind).to_lowercase(),
    };
    let details = match verdict {
        Verdict::Miscompile { witness } | Verdict::ModelDependent { witness, .. } => witness.to_string(),
        verdict => verdict.to_string(),
    };
    (spelling.replace("undefinedbehaviour", "ub"), details)
}
