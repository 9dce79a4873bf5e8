//! Modules are assembled by `spirv-as`, and expected values come from the specifications.

mod malformed;
mod programs;
mod values;

use super::{Binary, Translation};
use crate::{Options, Oracle, Verdict};
use lockstep_ir::Name;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

const HEADER: &str = r#"
    OpCapability Kernel
    OpCapability Addresses
    OpCapability Linkage
    %cl = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpDecorate %f LinkageAttributes "f" Export
"#;

/// Each type has the name that LLVM gives it in the names of intrinsics.
const TYPES: &str = "
    %void = OpTypeVoid
    %i1 = OpTypeBool
    %i8 = OpTypeInt 8 1
    %i16 = OpTypeInt 16 1
    %i32 = OpTypeInt 32 1
    %i64 = OpTypeInt 64 1
    %f16 = OpTypeFloat 16
    %f32 = OpTypeFloat 32
    %v2i1 = OpTypeVector %i1 2
    %v2i32 = OpTypeVector %i32 2
    %v3i32 = OpTypeVector %i32 3
    %v4i32 = OpTypeVector %i32 4
    %p1 = OpTypePointer CrossWorkgroup %i32
    %0 = OpConstant %i32 0
    %1 = OpConstant %i32 1
    %2 = OpConstant %i32 2
    %3 = OpConstant %i32 3
";

/// A module whose function `f` has the signature of the source's `@f`, with the parameters `%a`, `%b` and so on.
/// `lines` are separated by `;`, and each goes to its section. The last value, if it is `%r`, is returned.
fn module(source: &str, lines: &str) -> Vec<u8> {
    let source = lockstep_ir::read(source.as_bytes()).unwrap();
    let signature = source.functions["f"].signature();
    let name = |ty| format!("%{}", lockstep_ir::intrinsics::mangle_type(ty)).replace("isVoid", "void");
    let (result, params) = (name(&signature.result), signature.params.iter().map(name).collect::<Vec<_>>());
    let mut sections = [HEADER.to_owned(), TYPES.to_owned(), String::new()];
    sections[2] =
        format!("%type = OpTypeFunction {result} {}\n%f = OpFunction {result} None %type\n", params.join(" "));
    sections[2].extend(params.iter().zip('a'..).map(|(ty, name)| format!("%{name} = OpFunctionParameter {ty}\n")));
    sections[2] += "%entry = OpLabel\n";
    for line in lines.split(';') {
        let is_global = ["OpType", "OpConstant", "OpUndef", "OpSpec", " Input"].iter().any(|word| line.contains(word));
        sections[if line.contains("OpDecorate") {
            0
        } else if is_global {
            1
        } else {
            2
        }] += &format!("{line}\n");
    }
    let end = if result == "%void" { "OpReturn" } else { "OpReturnValue %r" };
    assemble(&format!("{}{end}\nOpFunctionEnd\n", sections.concat()))
}

fn assemble(text: &str) -> Vec<u8> {
    let mut assembler = Command::new("spirv-as");
    let assembler = assembler.args(["-o", "-", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut assembler = assembler.spawn().expect("spirv-tools is installed");
    assembler.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = assembler.wait_with_output().unwrap();
    assert!(output.status.success(), "{text}");
    output.stdout
}

fn translation(source: &str, bytes: &[u8]) -> Translation {
    Translation::new(&lockstep_ir::read(source.as_bytes()).unwrap(), Binary::read(bytes).unwrap())
}

fn judge(source: &str, lines: &str) -> Verdict {
    let translation = translation(source, &module(source, lines));
    let options = Options { timeout: Duration::from_secs(60), ..Options::default() };
    let judge = || translation.judge(&mut Oracle::default(), &Name::new("f"), &options).unwrap();
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, judge).unwrap().join().unwrap()
    })
}

#[track_caller]
fn holds(source: &str, lines: &str) {
    let verdict = judge(source, lines);
    assert!(matches!(verdict, Verdict::Proved { .. } | Verdict::Bounded { .. }), "{lines}: {verdict:?}");
}

#[track_caller]
fn fails(source: &str, lines: &str) {
    let verdict = judge(source, lines);
    assert!(matches!(verdict, Verdict::Miscompile { .. }), "{lines}: {verdict:?}");
}

#[track_caller]
fn is_unsupported(source: &str, lines: &str, name: &str) {
    let verdict = judge(source, lines);
    assert!(matches!(&verdict, Verdict::Unsupported(what) if what.construct.contains(name)), "{lines}: {verdict:?}");
}
