//! What the two sides of a pair have in common: the target, the globals, and what is known of external functions.

mod canonical;
mod globals;
mod hints;
mod libraries;
mod reach;
mod target;

pub use canonical::is_unchanged;
pub use globals::{Contents, Global};
pub use libraries::is_library_function;
pub use target::{Region, Target};

pub use hints::{FAST_MATH_ATTRIBUTES, WORKGROUP_SIZE};

use crate::{Options, Side, Subject, Unsupported};
use lockstep_ir::lane_ops::LaneCall;
use lockstep_ir::{Attrs, DataLayout, Function, Inst, Module, Name, NameMap, SmolStr, Type};
use reach::Reach;

use std::cell::RefCell;

pub struct Scene<'a> {
    pub options: &'a Options,
    sides: [Program<'a>; 2],
    pub target: Target,
    pub globals: NameMap<Global<'a>>,
    /// Whether a convergent operation can run, so that lanes must be modelled.
    pub is_wave: bool,
    /// Whether accesses carry promises that unknown calls are not held to here. Replays then let no call write.
    pub constrains_calls: bool,
    pub has_gained_hint: bool,
    /// Names that terms refer to by number.
    names: RefCell<indexmap::IndexSet<SmolStr, rustc_hash::FxBuildHasher>>,
}

/// One side of the pair.
pub struct Program<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub layout: DataLayout,
    pub reach: Reach<'a>,
}

impl<'a> Scene<'a> {
    pub fn new(source: Subject<'a>, target: Subject<'a>, options: &'a Options) -> Result<Self, Unsupported> {
        let sides = [Program::new(source, target, Side::Source)?, Program::new(target, source, Side::Target)?];
        let calls = || sides.iter().flat_map(|side| side.reach.calls.iter().map(|&call| (side.module, call)));
        let is_wave = calls().any(|(module, call)| is_convergent(module, call));
        let constrains_calls = sides.iter().any(|side| side.reach.constrains_calls);
        let globals = globals::collect(&sides)?;
        let target = Target::of(source);
        let has_gained_hint = hints::has_gained_hint(&sides) || hints::has_changed_callback(&sides);
        Ok(Self {
            options,
            sides,
            target,
            globals,
            is_wave,
            constrains_calls,
            has_gained_hint,
            names: RefCell::default(),
        })
    }

    pub fn program(&self, side: Side) -> &Program<'a> {
        &self.sides[side as usize]
    }

    pub fn version(&self) -> u32 {
        self.options.semantics.0
    }

    pub fn number_of(&self, name: &str) -> usize {
        self.names.borrow_mut().insert_full(name.into()).0
    }

    pub fn name_of(&self, number: usize) -> SmolStr {
        self.names.borrow()[number].clone()
    }

    /// The attributes that hold of an external function wherever it is called. LLVM adds an intrinsic's when it reads
    /// the declaration, so there the target's count too.
    pub fn declarations(&self, callee: &Name) -> impl Iterator<Item = &'a Function> {
        let [source, target] = [0, 1].map(|side| self.sides[side].module.functions.get(callee));
        let trusts_target = source.is_none() || is_stock_intrinsic(callee.as_str());
        source.into_iter().chain(target.filter(|_| trusts_target))
    }

    /// The source's calls of this function; of any function pointer if there is no name.
    pub fn source_calls(&self, callee: Option<&Name>) -> impl Iterator<Item = &'a Inst> {
        self.sides[0].reach.calls.iter().copied().filter(move |call| call.callee() == callee)
    }
}

impl<'a> Program<'a> {
    fn new(subject: Subject<'a>, other: Subject, side: Side) -> Result<Self, Unsupported> {
        // `opt` gives a module without a layout its target's, and reads the source under that.
        let described = if subject.module.data_layout.is_some() { subject.module } else { other.module };
        let layout =
            DataLayout::of(described).map_err(|error| Unsupported { construct: error.to_string(), side, line: 0 })?;
        Ok(Self { module: subject.module, function: subject.function, layout, reach: Reach::of(subject) })
    }
}

/// Whether the two take and give the same types, whatever their modules call them and whatever pointers point to.
pub fn same_signature(source: Subject, target: Subject) -> bool {
    fn same(modules: [&Module; 2], a: &Type, b: &Type) -> bool {
        match (modules[0].resolve(a), modules[1].resolve(b)) {
            (Type::Struct(a), Type::Struct(b)) => {
                a.fields.len() == b.fields.len() && a.fields.iter().zip(&b.fields).all(|(a, b)| same(modules, a, b))
            }
            (Type::Array(length, a), Type::Array(other_length, b)) => length == other_length && same(modules, a, b),
            (a, b) => a.matches(b),
        }
    }
    let (modules, ours, theirs) = ([source.module, target.module], source.function, target.function);
    (ours.params.len(), ours.variadic) == (theirs.params.len(), theirs.variadic)
        && same(modules, &ours.result, &theirs.result)
        && ours.params.iter().zip(&theirs.params).all(|(a, b)| same(modules, &a.ty, &b.ty))
}

/// Whether LLVM knows this callee's attributes, however it is declared. It knows nothing of Intel's intrinsics.
pub fn is_stock_intrinsic(name: &str) -> bool {
    name.strip_prefix("llvm.").is_some_and(|rest| !rest.starts_with("genx.") && !rest.starts_with("vc."))
}

/// The definition that a call certainly runs.
pub fn followed_callee<'a>(module: &'a Module, call: &Inst) -> Option<&'a Function> {
    module.callee(call).filter(|callee| !callee.is_declaration() && !callee.properties.linkage.is_interposable())
}

/// Whether the call itself, rather than a body that it leads to, depends on other lanes.
pub fn is_convergent(module: &Module, call: &Inst) -> bool {
    if followed_callee(module, call).is_some() || call.intrinsic().is_some() {
        return false;
    }
    match call.callee().and_then(|name| LaneCall::from_name(name.as_str())) {
        Some(lane_call) => lane_call.op.is_convergent(),
        // LLVM drops the attribute from a call whose callee is declared without it.
        None => match module.callee(call).filter(|callee| !callee.name.as_str().starts_with("llvm.")) {
            Some(callee) => callee.attrs.has("convergent"),
            None => module.call_has(call, "convergent"),
        },
    }
}

/// Whether every lane of a wave gets the same argument.
pub fn is_uniform_param(subject: Subject, attrs: &Attrs, target: &Target) -> bool {
    target::is_kernel(subject) || target.is_amdgpu() && attrs.has("inreg")
}
