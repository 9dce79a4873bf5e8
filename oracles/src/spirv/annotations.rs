//! Names and decorations.

use super::binary::{Binary, Id, string};
use super::problem::{Lifted, unsupported, unsupported_kind};
use lockstep_ir::Name;
use rspirv::spirv::{Decoration, Op};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Annotations<'a> {
    /// From `OpName`; several ids may share one.
    pub debug_names: FxHashMap<Id, Name>,
    /// The distinct name of each function and module-scope variable.
    pub symbols: FxHashMap<Id, Name>,
    pub kernels: FxHashSet<Id>,
    /// The number of each decoration and its operands.
    decorations: FxHashMap<Id, Vec<(u32, &'a [u32])>>,
}

/// Hints, and bounds that no access of the source may exceed either.
const WITHOUT_MEANING: &[Decoration] = &[
    Decoration::NoContraction,
    Decoration::MaxByteOffset,
    Decoration::Aliased,
    Decoration::UserSemantic,
    Decoration::CacheControlLoadINTEL,
    Decoration::CacheControlStoreINTEL,
];

impl<'a> Annotations<'a> {
    pub fn of(binary: &'a Binary) -> Lifted<Self> {
        let mut this = Self::default();
        let (mut entry_points, mut linked) = (Vec::new(), Vec::new());
        for inst in &binary.preamble {
            match inst.op {
                Op::Name => _ = this.debug_names.insert(inst.word(0)?, Name::new(string(inst.rest(1)))),
                Op::EntryPoint => entry_points.push((inst.word(1)?, Name::new(string(inst.rest(2))))),
                Op::Decorate | Op::DecorateId | Op::DecorateString => {
                    if inst.word(1)? == Decoration::LinkageAttributes as u32 {
                        linked.push((inst.word(0)?, Name::new(string(inst.rest(2)))));
                    }
                    this.decorations.entry(inst.word(0)?).or_default().push((inst.word(1)?, inst.rest(2)));
                }
                Op::MemberDecorate | Op::MemberDecorateString => {
                    this.decorations.entry(inst.word(0)?).or_default().push((inst.word(2)?, inst.rest(3)));
                }
                Op::GroupDecorate | Op::GroupMemberDecorate => return Err(unsupported(inst.name()).at(inst.number)),
                _ => {}
            }
        }
        this.debug_names.retain(|_, name| *name != Name::new(""));
        this.kernels = entry_points.iter().map(|&(id, _)| id).collect();
        this.name_symbols(binary, entry_points.into_iter().chain(linked));
        Ok(this)
    }

    /// Entry points choose first, then linked symbols: a producer may wrap a kernel in an entry point of its name.
    fn name_symbols(&mut self, binary: &Binary, public: impl Iterator<Item = (Id, Name)>) {
        let variables = binary.preamble.iter().filter(|inst| inst.op == Op::Variable);
        let ids = variables.chain(binary.functions.iter().map(|function| &function.header)).map(|inst| inst.id);
        let debug = ids.clone().filter_map(|id| Some((id, self.debug_names.get(&id)?.clone())));
        let mut taken = FxHashSet::default();
        for (id, name) in public.chain(debug) {
            let is_allowed = name != Name::new("") && !name.as_str().starts_with("llvm.");
            if is_allowed && !self.symbols.contains_key(&id) && taken.insert(name.clone()) {
                self.symbols.insert(id, name);
            }
        }
        for id in ids {
            self.symbols.entry(id).or_insert_with(|| {
                let mut name = format!("spirv.{id}");
                while !taken.insert(Name::new(&name)) {
                    name.push('.');
                }
                Name::new(name)
            });
        }
    }

    /// The operands of each decoration of this kind.
    pub fn all(&self, id: Id, kind: Decoration) -> impl Iterator<Item = &'a [u32]> {
        let decorations = self.decorations.get(&id).into_iter().flatten();
        decorations.filter(move |&&(number, _)| number == kind as u32).map(|&(_, operands)| operands)
    }

    pub fn has(&self, id: Id, kind: Decoration) -> bool {
        self.all(id, kind).next().is_some()
    }

    /// The first operand of a decoration.
    pub fn literal(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.all(id, kind).next()?.first().copied()
    }

    /// Fails on a decoration that could change the meaning and that the caller does not handle.
    pub fn expect_only(&self, id: Id, handled: &[Decoration]) -> Lifted<()> {
        for &(number, _) in self.decorations.get(&id).into_iter().flatten() {
            let kind = Decoration::from_u32(number);
            if !kind.is_some_and(|kind| handled.contains(&kind) || WITHOUT_MEANING.contains(&kind)) {
                return Err(unsupported_kind("decoration", kind, number));
            }
        }
        Ok(())
    }
}
