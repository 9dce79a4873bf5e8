//! Asks LLVM 22 about many cases in one run. The inputs stay under `target/tmp`, to be run again by hand.

use super::Case;
use super::catalogue::{Operation, define};
use super::values::{Shape, Value};
use num_bigint::BigUint;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The bytes of each operand and result. A request is three operands and the number of an operation.
const SLOT: usize = 64;

fn save(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, contents).unwrap();
    path
}

fn stdout(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; ci/setup installs it"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// None where the folder leaves the operation, or gives `undef`.
pub fn fold(cases: &[&Case]) -> Vec<Option<Value>> {
    let function =
        |(number, case): (usize, &&Case)| define(&format!("f{number}"), &[], case.operation.result, &case.body());
    let path = save("fold.ll", cases.iter().enumerate().map(function).collect::<String>());
    let folded =
        lockstep_ir::read(&stdout(Command::new("opt-22").args(["-S", "-passes=instsimplify"]).arg(path))).unwrap();
    let result = |(number, case): (usize, &&Case)| {
        let (_, ret) = folded.functions[format!("f{number}").as_str()].instructions().last().unwrap();
        case.operation.result.read(ret.operands[0].as_const()?)
    };
    cases.iter().enumerate().map(result).collect()
}

/// Runs machine code on operands that its compiler has not seen. Zero stands in for poison.
pub fn execute(cases: &[&Case]) -> Vec<Value> {
    let mut program = String::from(include_str!("driver.ll"));
    let (mut table, mut requests) = (Vec::new(), Vec::new());
    for (number, cases) in cases.chunk_by(|a, b| std::ptr::eq(a.operation, b.operation)).enumerate() {
        program += &compiled(number, cases[0].operation);
        table.push(format!("ptr @f{number}"));
        for Case { operation, operands, .. } in cases {
            let mut slots: Vec<_> =
                operation.operands.iter().zip(operands).map(|(shape, value)| shape.pack(value)).collect();
            slots.resize(3, BigUint::ZERO);
            for slot in slots.into_iter().chain([number.into()]) {
                requests.extend(slot.to_bytes_le().into_iter().chain(std::iter::repeat(0)).take(SLOT));
            }
        }
    }
    writeln!(program, "@operations = constant [{} x ptr] [{}]", table.len(), table.join(", ")).unwrap();
    let requests = Stdio::from(std::fs::File::open(save("requests.bin", requests)).unwrap());
    // Where the processor has them, its bfloat instructions flush subnormals to zero.
    let options = ["-O0", "-mattr=-avx512bf16,-avxneconvert,-avx512f"];
    let results = stdout(Command::new("lli-22").args(options).arg(save("execute.ll", program)).stdin(requests));
    assert_eq!(results.len(), cases.len() * SLOT);
    let result = |(case, bytes): (&&Case, &[u8])| case.operation.result.unpack(&BigUint::from_bytes_le(bytes));
    cases.iter().zip(results.chunks(SLOT)).map(result).collect()
}

fn compiled(number: usize, Operation { operands, result, body, .. }: &Operation) -> String {
    let load = |(n, shape): (usize, &Shape)| {
        let (offset, bits) = (n * SLOT, shape.bits());
        format!(
            "%slot{n} = getelementptr i8, ptr %in, i64 {offset}\n%bits{n} = load i{bits}, ptr %slot{n}\n\
             %a{n} = bitcast i{bits} %bits{n} to {shape}\n"
        )
    };
    let (loads, bits) = (operands.iter().enumerate().map(load).collect::<String>(), result.bits());
    format!(
        "define void @f{number}(ptr %in, ptr %out) {{\n{loads}{body}\n%frozen = freeze {result} %r\n\
         %bits = bitcast {result} %frozen to i{bits}\nstore i{bits} %bits, ptr %out\nret void\n}}\n"
    )
}
