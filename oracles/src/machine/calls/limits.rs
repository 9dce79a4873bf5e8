//! What attributes allow a function to do.

use crate::term::Behaviour;
use lockstep_ir::{Access, Attr, Attrs, Call, Captured, Function, MemoryEffects};

#[derive(Clone, PartialEq)]
pub struct Limits {
    pub memory: MemoryEffects,
    pub may_unwind: bool,
    pub may_hang: bool,
    pub may_return: bool,
    pub may_free: bool,
    pub may_synchronize: bool,
    pub may_be_undefined: bool,
    pub is_convergent: bool,
    pub arguments: Vec<ArgumentLimits>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct ArgumentLimits {
    pub access: Access,
    pub captured: Captured,
    pub returned: Captured,
}

impl Limits {
    /// The limits that these declarations and this call set together.
    pub fn of<'a>(functions: impl IntoIterator<Item = &'a Function>, call: Option<&'a Call>, arity: usize) -> Self {
        let functions: Vec<&Function> = functions.into_iter().collect();
        let sets = || functions.iter().map(|function| &function.attrs).chain(call.map(|call| &call.attrs));
        let has = |word: &str| sets().any(|attrs| attrs.has(word));
        let memory = sets()
            .map(Attrs::memory_effects)
            .fold(MemoryEffects::everywhere(Access::all()), MemoryEffects::intersection);
        let (only_reads, is_speculatable) = (!memory.any().contains(Access::WRITE), has("speculatable"));
        let argument = |position: usize| {
            let declared =
                functions.iter().filter_map(|function| function.params.get(position)).map(|param| &param.attrs);
            ArgumentLimits::of(declared.chain(call.and_then(|call| call.arg_attrs.get(position))))
        };
        Self {
            memory,
            may_unwind: !(has("nounwind") || is_speculatable),
            may_hang: !(has("willreturn") || is_speculatable || only_reads && has("mustprogress")),
            may_return: !has("noreturn"),
            may_free: !has("nofree"),
            may_synchronize: !has("nosync"),
            is_convergent: has("convergent"),
            may_be_undefined: !is_speculatable,
            arguments: (0..arity).map(argument).collect(),
        }
    }

    /// Adds what LLVM derives from the memory effects, which a source may rely on.
    pub fn with_implications(mut self) -> Self {
        self.may_free &= !self.implies_no_freeing();
        self.may_synchronize &= !self.implies_no_synchronizing();
        self
    }

    /// Drops the same. A target that keeps to its memory effects has kept to those too.
    pub fn without_implications(mut self) -> Self {
        self.may_free |= self.implies_no_freeing();
        self.may_synchronize |= self.implies_no_synchronizing();
        self
    }

    fn implies_no_freeing(&self) -> bool {
        !self.memory.any().contains(Access::WRITE)
    }

    fn implies_no_synchronizing(&self) -> bool {
        self.memory.any().is_empty() && !self.is_convergent
    }

    /// What either allows.
    pub fn union(mut self, other: Self) -> Self {
        let (a, b) = (self.memory, other.memory);
        self.memory = MemoryEffects {
            arguments: a.arguments | b.arguments,
            inaccessible: a.inaccessible | b.inaccessible,
            errno: a.errno | b.errno,
            target: [a.target[0] | b.target[0], a.target[1] | b.target[1]],
            other: a.other | b.other,
        };
        self.may_unwind |= other.may_unwind;
        self.may_hang |= other.may_hang;
        self.may_return |= other.may_return;
        self.may_free |= other.may_free;
        self.may_synchronize |= other.may_synchronize;
        self.may_be_undefined |= other.may_be_undefined;
        for (own, other) in self.arguments.iter_mut().zip(other.arguments) {
            *own = ArgumentLimits {
                access: own.access | other.access,
                captured: own.captured | other.captured,
                returned: own.returned | other.returned,
            };
        }
        self
    }

    /// The access to memory that this module cannot name, `errno` and the target's own included.
    pub fn hidden(&self) -> Access {
        self.memory.inaccessible
            | self.memory.target[0]
            | self.memory.target[1]
            | (self.memory.errno - self.memory.other)
    }

    /// Whether a call leaves no trace but in what its arguments point to, so that it can be dropped or repeated.
    pub fn is_query(&self) -> bool {
        let completes = !self.may_hang && !self.may_unwind;
        !(self.memory.other | self.hidden()).contains(Access::WRITE)
            && (completes || !self.memory.arguments.contains(Access::WRITE))
    }

    /// `position` matters only to the behaviours that concern an argument.
    pub fn allows(&self, behaviour: Behaviour, position: usize) -> bool {
        let through_argument =
            |access| self.memory.arguments.contains(access) && self.arguments[position].access.contains(access);
        match behaviour {
            Behaviour::ReadsArgument => through_argument(Access::READ),
            Behaviour::WritesArgument => through_argument(Access::WRITE),
            Behaviour::CapturesArgument => {
                !self.arguments[position].captured.is_empty() && self.memory.any().contains(Access::WRITE)
            }
            Behaviour::ReadsOther => self.memory.other.contains(Access::READ),
            Behaviour::WritesOther => self.memory.other.contains(Access::WRITE),
            Behaviour::ReadsInaccessible => self.hidden().contains(Access::READ),
            Behaviour::WritesInaccessible => self.hidden().contains(Access::WRITE),
            Behaviour::Frees => self.may_free,
            Behaviour::Synchronizes => self.may_synchronize,
            Behaviour::Unwinds => self.may_unwind,
            Behaviour::Hangs => self.may_hang,
            Behaviour::IsUndefined => self.may_be_undefined,
        }
    }
}

impl ArgumentLimits {
    fn of<'a>(sets: impl Iterator<Item = &'a Attrs>) -> Self {
        let mut limits = Self { access: Access::all(), captured: Captured::all(), returned: Captured::all() };
        for attr in sets.flat_map(Attrs::iter) {
            match attr {
                Attr::Word(word) if word == "readnone" => limits.access = Access::empty(),
                Attr::Word(word) if word == "readonly" => limits.access &= Access::READ,
                Attr::Word(word) if word == "writeonly" => limits.access &= Access::WRITE,
                Attr::Word(word) if word == "nocapture" => {
                    (limits.captured, limits.returned) = (Captured::empty(), Captured::empty())
                }
                Attr::Captures { other, returned } => {
                    (limits.captured, limits.returned) = (limits.captured & *other, limits.returned & *returned)
                }
                _ => {}
            }
        }
        limits
    }
}
