//! Lays a failure of a whole module on the functions that cause it, so that the others can still be judged.

use super::{judge_compiled, visible_names};
use crate::compiler::{Compiled, Compiler};
use crate::outcome::{Failure, FailureKind, Outcome};
use anyhow::Result;
use lockstep_ir::{Module, Name};
use lockstep_oracles::{Options, Oracle};
use std::borrow::Cow;
use std::collections::HashSet;

/// Some functions of a module, and what the compiler made of them.
pub struct Part<'a> {
    pub functions: Vec<Name>,
    /// What the compiler was given.
    pub source: Cow<'a, Module>,
    pub compiled: Compiled,
}

impl Part<'_> {
    /// Compiles these functions of `module` without the others.
    fn extracted(compiler: &Compiler, module: &Module, functions: Vec<Name>) -> Result<Self> {
        let source = module.extract(&functions);
        Ok(Self { compiled: compiler.compile(&source)?, functions, source: Cow::Owned(source) })
    }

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

    /// Whether the failure is one that a module can have for its size alone.
    fn may_be_too_large(&self) -> bool {
        let ran_out =
            |failure: &Failure| failure.kind == FailureKind::Unsupported || failure.message.contains("out of memory");
        self.hung() || self.failure().is_some_and(ran_out)
    }
}

/// Compiles `module`, in one run if that works. Each of `functions` is in one of the parts, and a part that failed
/// answers for at most one of them, unless the compiler refuses everything. None answers for a failure that the
/// module's other functions cause by themselves.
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
    search.settle(without_failures_of_others(compiler, whole)?)?;
    let mut parts = search.parts;
    parts.sort_by_key(|part| part.functions.first().and_then(|name| module.functions.get_index_of(name)));
    Ok(parts)
}

/// `whole`, or its functions alone if it failed and the rest of its module has no part in that.
fn without_failures_of_others<'a>(compiler: &Compiler, whole: Part<'a>) -> Result<Part<'a>> {
    if whole.failure().is_none() || whole.functions.is_empty() {
        return Ok(whole);
    }
    let asked: HashSet<_> = whole.functions.iter().collect();
    let mut others = visible_names(&whole.source);
    others.retain(|name| !asked.contains(name));
    if others.is_empty() {
        return Ok(whole);
    }
    let own = Part::extracted(compiler, &whole.source, whole.functions.clone())?;
    let needs_both = own.failure().is_none()
        && !whole.may_be_too_large()
        && Part::extracted(compiler, &whole.source, others)?.failure().is_none();
    Ok(if needs_both { whole } else { own })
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
                self.settle(Part::extracted(self.compiler, &part.source, vec![name.clone()])?)?;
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
            let smaller = Part::extracted(if patient { self.compiler } else { &self.hasty }, &part.source, group)?;
            if !smaller.hung() || self.hangs_left > 0 {
                self.settle(smaller)?;
            }
        }
        // A failure that no group shows alone needs them together, and goes to the first function.
        if !part.may_be_too_large() && self.parts[first..].iter().all(|smaller| smaller.failure().is_none()) {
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
