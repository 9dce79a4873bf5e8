//! Lays a failure of a whole module on the functions that cause it, so that the others can still be judged.

use super::judge_compiled;
use crate::compiler::{Compiled, Compiler};
use crate::outcome::{Failure, FailureKind, Outcome};
use anyhow::Result;
use lockstep_ir::{Module, Name};
use lockstep_oracles::{Options, Oracle};
use std::borrow::Cow;

/// Some functions of a module, and what the compiler made of them.
pub struct Part<'a> {
    pub functions: Vec<Name>,
    /// What the compiler was given.
    pub source: Cow<'a, Module>,
    pub compiled: Compiled,
}

impl Part<'_> {
    /// None if the compiler dropped the function and was free to.
    pub fn judge(&self, name: &Name, oracle: &mut Oracle, options: &Options) -> Option<Outcome> {
        judge_compiled(&self.source, &self.compiled, name, oracle, options)
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Compiled::Failed(failure) = &self.compiled { Some(failure) } else { None }
    }

    fn hung(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind == FailureKind::Hang)
    }
}

/// Compiles `module`, in one run if that works. Each of `functions` is in one of the parts, and a part that failed
/// answers for at most one of them, unless the compiler refuses everything.
///
/// Every hang costs its timeout. Once `max_hangs` are narrowed, functions that hang together with others are left out.
pub fn compile_apart<'a>(
    compiler: &Compiler,
    module: &'a Module,
    functions: &[Name],
    max_hangs: usize,
) -> Result<Vec<Part<'a>>> {
    let whole =
        Part { functions: functions.to_vec(), source: Cow::Borrowed(module), compiled: compiler.compile(module)? };
    let refused = whole.failure().is_some_and(|failure| failure.kind == FailureKind::Refused);
    if refused && functions.len() > 1 && compiler.refusal_of_nothing()?.is_some() {
        return Ok(vec![whole]);
    }
    let hasty = Compiler { timeout: compiler.timeout / 10, ..compiler.clone() };
    let mut search = Search { compiler, hasty, hangs_left: max_hangs, parts: Vec::new() };
    search.settle(whole)?;
    let mut parts = search.parts;
    parts.sort_by_key(|part| part.functions.first().and_then(|name| module.functions.get_index_of(name)));
    Ok(parts)
}

struct Search<'a, 'c> {
    compiler: &'c Compiler,
    /// For groups that are suspected of a hang. Taking a slow group for a hung one only splits it further.
    hasty: Compiler,
    hangs_left: usize,
    parts: Vec<Part<'a>>,
}

impl<'a> Search<'a, '_> {
    fn settle(&mut self, mut part: Part<'a>) -> Result<()> {
        // One function's use of a new extension must not keep the validator from the others.
        if part.functions.len() > 1 && matches!(&part.compiled, Compiled::Spirv(spirv) if !spirv.validated) {
            for name in &part.functions {
                let source = part.source.extract([name]);
                let compiled = self.compiler.compile(&source)?;
                self.settle(Part { functions: vec![name.clone()], source: Cow::Owned(source), compiled })?;
            }
            return Ok(());
        }
        let hung = part.hung();
        let Some(failure) = part.failure().filter(|_| part.functions.len() > 1) else {
            self.hangs_left = self.hangs_left.saturating_sub(usize::from(hung));
            self.parts.push(part);
            return Ok(());
        };
        let first = self.parts.len();
        for group in split(&part.functions, failure) {
            let patient = !hung || group.len() == 1;
            if hung && self.hangs_left == 0 && patient {
                continue;
            }
            let source = part.source.extract(&group);
            let compiled = if patient { self.compiler } else { &self.hasty }.compile(&source)?;
            let smaller = Part { functions: group, source: Cow::Owned(source), compiled };
            if !smaller.hung() || self.hangs_left > 0 {
                self.settle(smaller)?;
            }
        }
        // A module can be too much for the time or the memory although nothing is wrong with it. Any other failure
        // that no group shows alone needs them together, and goes to the first function.
        let excused = hung || failure.kind == FailureKind::Unsupported || failure.message.contains("out of memory");
        if !excused && self.parts[first..].iter().all(|smaller| smaller.failure().is_none()) {
            part.functions = vec![self.parts[first].functions.remove(0)];
            self.parts.retain(|smaller| !smaller.functions.is_empty());
            self.parts.push(part);
        }
        Ok(())
    }
}

/// Two groups: the function that the compiler blames and the rest, or else two halves.
fn split(functions: &[Name], failure: &Failure) -> [Vec<Name>; 2] {
    let blamed = failure.log.lines().rev().find_map(|line| {
        let (_, name) = line.split_once(" on function ").or_else(|| line.split_once("(in function: "))?;
        let name = name.trim_matches(['\'', '"', '@', ')']);
        functions.iter().position(|function| function.as_str() == name)
    });
    let mut rest = functions.to_vec();
    let first = rest.drain(blamed.map_or(0..functions.len() / 2, |index| index..index + 1)).collect();
    [first, rest]
}
