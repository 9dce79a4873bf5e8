//! Asks whether cases fail: many to one run of the compiler, and each only once.

use super::case::{Case, definitions};
use super::symptom::Symptom;
use crate::check::judge_compiled;
use crate::compiler::{Compiled, Compiler};
use crate::outcome::{Outcome, VerdictKind};
use anyhow::Result;
use lockstep_ir::{Module, Name};
use lockstep_oracles::{Effort, Options, Oracle};
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// What earlier runs showed. It saves runs and changes no result.
#[derive(Default)]
pub struct Memo {
    symptoms: Table<Option<Symptom>>,
    texts: Table<String>,
}

#[derive(Default)]
struct Table<T>(Mutex<FxHashMap<u64, T>>);

impl<T: Clone> Table<T> {
    fn get(&self, key: u64) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }

    fn insert(&self, key: u64, value: T, capacity: usize) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= capacity {
            known.clear();
        }
        known.insert(key, value);
    }
}

impl Memo {
    const SYMPTOMS: usize = 100_000;
    const TEXTS: usize = 2_000;

    /// What `work` gives, which must depend on `key` alone.
    pub fn text(&self, key: impl Hash, work: impl FnOnce() -> Result<String>) -> Result<String> {
        let key = digest(key);
        let text = self.texts.get(key).map_or_else(work, Ok)?;
        self.texts.insert(key, text.clone(), Self::TEXTS);
        Ok(text)
    }
}

fn digest(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

pub struct Probe<'a> {
    pub oracle: &'a mut Oracle,
    pub options: Options,
    pub memo: &'a Memo,
    pub deadline: Instant,
}

impl Probe<'_> {
    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// The outcome of the first of `roots` that fails, or else of the last.
    pub fn judge(
        &mut self,
        compiler: &Compiler,
        source: &Module,
        compiled: &Compiled,
        roots: &[Name],
    ) -> Option<Outcome> {
        if let Compiled::Failed(failure) = compiled {
            return Some(Outcome::Failed(failure.clone()));
        }
        let mut last = None;
        for root in roots.iter().filter(|&root| source.global(root).is_some_and(|global| !global.linkage.is_local())) {
            last = judge_compiled(source, compiled, root, self.oracle, &self.options);
            if last.as_ref().is_some_and(|outcome| Symptom::of(outcome, compiler).is_some()) {
                break;
            }
        }
        last
    }

    /// How `case` fails. None says only that no failure was shown: the case may be right, refused or undecided.
    pub fn symptom(&mut self, compiler: &Compiler, case: &Case) -> Result<Option<Symptom>> {
        Ok(self.first_failing(compiler, std::slice::from_ref(case), &|_| true)?.map(|(_, symptom)| symptom))
    }

    /// As [`Self::judge`], with a proof attempted only where tests show nothing. Leaves the effort at what it took.
    pub fn judge_at_least_effort(
        &mut self,
        compiler: &Compiler,
        source: &Module,
        compiled: &Compiled,
        roots: &[Name],
    ) -> Option<Outcome> {
        self.options.effort = Effort::Test;
        let outcome = self.judge(compiler, source, compiled, roots);
        if outcome.as_ref().is_none_or(|outcome| outcome.kind() != VerdictKind::Tested) {
            return outcome;
        }
        self.options.effort = Effort::Prove;
        self.judge(compiler, source, compiled, roots)
    }

    /// As [`Self::symptom`], by [`Self::judge_at_least_effort`].
    pub fn symptom_at_least_effort(&mut self, compiler: &Compiler, case: &Case) -> Result<Option<Symptom>> {
        self.options.effort = Effort::Test;
        if let Some(Some(symptom)) = self.memo.symptoms.get(self.key(compiler, case)) {
            return Ok(Some(symptom));
        }
        let outcome = self.judge_at_least_effort(compiler, &case.module, &compiler.compile(&case.module)?, &case.roots);
        let symptom = outcome.and_then(|outcome| Symptom::of(&outcome, compiler));
        self.remember(compiler, case, symptom.clone());
        Ok(symptom)
    }

    /// The first of `cases` that shows a `wanted` symptom.
    pub fn first_failing(
        &mut self,
        compiler: &Compiler,
        cases: &[Case],
        wanted: &dyn Fn(&Symptom) -> bool,
    ) -> Result<Option<(usize, Symptom)>> {
        let (mut open, mut known) = (Vec::new(), None);
        for (index, case) in cases.iter().enumerate() {
            match self.memo.symptoms.get(self.key(compiler, case)) {
                None => open.push((index, case)),
                Some(Some(symptom)) if wanted(&symptom) => {
                    known = Some((index, symptom));
                    break;
                }
                Some(_) => {}
            }
        }
        for group in open.chunk_by(|(_, a), (_, b)| can_share_a_run(a, b)) {
            if let Some(found) = self.search(compiler, group, wanted)? {
                return Ok(Some(found));
            }
        }
        Ok(known)
    }

    /// A run that fails as a whole is halved until the case at fault stands alone.
    fn search(
        &mut self,
        compiler: &Compiler,
        group: &[(usize, &Case)],
        wanted: &dyn Fn(&Symptom) -> bool,
    ) -> Result<Option<(usize, Symptom)>> {
        if self.is_out_of_time() {
            return Ok(None);
        }
        let (module, roots) = combine(group);
        let compiled = compiler.compile(&module)?;
        if group.len() > 1 && matches!(compiled, Compiled::Failed(_)) {
            let (left, right) = group.split_at(group.len() / 2);
            let found = self.search(compiler, left, wanted)?;
            return if found.is_some() { Ok(found) } else { self.search(compiler, right, wanted) };
        }
        for (&(index, case), roots) in group.iter().zip(roots) {
            let outcome = self.judge(compiler, &module, &compiled, &roots);
            let symptom = outcome.and_then(|outcome| Symptom::of(&outcome, compiler));
            self.remember(compiler, case, symptom.clone());
            if let Some(symptom) = symptom.filter(wanted) {
                return Ok(Some((index, symptom)));
            }
            if self.is_out_of_time() {
                break;
            }
        }
        Ok(None)
    }

    pub fn remember(&self, compiler: &Compiler, case: &Case, symptom: Option<Symptom>) {
        self.memo.symptoms.insert(self.key(compiler, case), symptom, Memo::SYMPTOMS);
    }

    fn key(&self, compiler: &Compiler, case: &Case) -> u64 {
        digest((compiler, format!("{:?}", self.options), &case.roots, &case.text))
    }
}

/// Whether each case is one function that no pass treats differently for having the other beside it.
fn can_share_a_run(a: &Case, b: &Case) -> bool {
    let stands_alone = |case: &Case| {
        let Module { variables, aliases, named_metadata, .. } = &case.module;
        definitions(&case.module).map(|function| &function.name).eq(&case.roots)
            && case.roots.len() == 1
            && variables.values().all(|variable| !variable.properties.linkage.is_discardable())
            && aliases.is_empty()
            && named_metadata.is_empty()
            && case.is_free(&case.roots[0])
    };
    let agree = |(name, variable)| b.module.variables.get::<Name>(name).is_none_or(|other| other == variable);
    (&a.module.triple, &a.module.data_layout) == (&b.module.triple, &b.module.data_layout)
        && a.module.variables.iter().all(agree)
        && stands_alone(a)
        && stands_alone(b)
}

/// One module of cases that all stem from one case, and the roots of each in it.
fn combine(group: &[(usize, &Case)]) -> (Module, Vec<Vec<Name>>) {
    let mut module = group[0].1.module.clone();
    if let [(_, case)] = group {
        return (module, vec![case.roots.clone()]);
    }
    module.functions.clear();
    let mut roots = Vec::new();
    for (index, case) in group {
        let name = Name::new(format!("lockstep.candidate.{index}"));
        for function in case.module.functions.values() {
            let name = if function.is_declaration() { &function.name } else { &name };
            let renamed = || lockstep_ir::Function { name: name.clone(), ..function.clone() };
            module.functions.entry(name.clone()).or_insert_with(renamed);
        }
        module.types.extend(case.module.types.clone());
        module.comdats.extend(case.module.comdats.clone());
        module.variables.extend(case.module.variables.clone());
        module.metadata.extend(case.module.metadata.clone());
        roots.push(vec![name]);
    }
    (module, roots)
}
