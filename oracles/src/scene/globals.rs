//! Matches the globals of the two sides by name.

use super::Program;
use crate::{Side, Unsupported};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{
    CastOp, Constant, ConstantKind, Function, GlobalProperties, InstId, Linkage, Module, Name, NameMap, Op, Value,
    Variable,
};
use rustc_hash::FxHashSet;

const MOST_GLOBALS: usize = 2048;

pub struct Global<'a> {
    pub space: u32,
    /// None for a declaration, which may stand for a larger object than `least_size`.
    pub size: Option<u64>,
    pub least_size: u64,
    pub align: u64,
    pub is_read_only: bool,
    /// Other modules cannot name it, so a compiler sees every direct use.
    pub is_local: bool,
    pub contents: Contents<'a>,
    pub side: Side,
}

pub enum Contents<'a> {
    Unknown,
    Fixed(&'a Constant),
    /// It may have changed before the function runs, though only by this module's own stores.
    Initially(&'a Constant),
    /// No code reads it, so what is stored there does not matter.
    NeverRead,
}

pub fn collect<'a>(sides: &[Program<'a>; 2]) -> Result<NameMap<Global<'a>>, Unsupported> {
    let mut globals = NameMap::default();
    for name in sides.iter().flat_map(|side| &side.reach.globals) {
        if !globals.contains_key(*name) {
            globals.insert((*name).clone(), describe(sides, name)?);
        }
    }
    if globals.len() > MOST_GLOBALS {
        let construct = format!("more than {MOST_GLOBALS} globals");
        return Err(Unsupported { construct, side: Side::Source, line: sides[0].function.line });
    }
    Ok(globals)
}

fn describe<'a>(sides: &[Program<'a>; 2], name: &Name) -> Result<Global<'a>, Unsupported> {
    let side = if sides[0].module.global(name).is_some() { Side::Source } else { Side::Target };
    let Program { module, layout, function, .. } = &sides[side as usize];
    let variable = module.variables.get(name);
    let line = variable.map_or(function.line, |variable| variable.line);
    let unsupported = |what: &str| Unsupported { construct: format!("{what} @{name}"), side, line };
    let properties =
        module.global(name).filter(|_| !module.aliases.contains_key(name)).ok_or_else(|| unsupported("alias"))?;
    if properties.linkage == Linkage::ExternWeak {
        return Err(unsupported("weak declaration"));
    }
    let is_local = properties.linkage.is_local();
    let Some(variable) = variable else {
        let space = properties.address_space.unwrap_or(layout.program_space);
        let contents = Contents::Unknown;
        return Ok(Global { space, size: None, least_size: 0, align: 1, is_read_only: true, is_local, contents, side });
    };
    let contents = contents(module, name, variable);
    let is_read_only = variable.constant || matches!(contents, Contents::Fixed(_));
    let counterpart = sides[1].module.variables.get(name);
    let least_size = layout.alloc_size(module, &variable.ty).unwrap_or(0);
    let is_final = variable.initializer.is_some() && !properties.linkage.is_interposable();
    let natural =
        if is_final { layout.preferred_align(module, &variable.ty) } else { layout.abi_align(module, &variable.ty) };
    // LLVM aligns a large definition to 16 bytes, and may raise the alignment of any.
    let natural = natural.unwrap_or(1).max(if is_final && least_size > 16 { 16 } else { 1 });
    let align = properties.align.unwrap_or(natural);
    let is_stored_alike = |other: &Variable| {
        let (target, theirs) = (&sides[1], &other.properties);
        let thread_local =
            |properties: &GlobalProperties| properties.keywords.iter().any(|word| word.starts_with("thread_local"));
        target.module.resolve(&other.ty).matches(module.resolve(&variable.ty))
            && target.layout.alloc_size(target.module, &other.ty).unwrap_or(0) == least_size
            && theirs.align.map_or(properties.align.is_none_or(|align| align <= natural), |own| {
                own >= align || properties.align.is_none()
            })
            && theirs.linkage.is_interposable() == properties.linkage.is_interposable()
            && thread_local(theirs) == thread_local(properties)
    };
    let is_same_object = match (&contents, counterpart) {
        (Contents::Fixed(value), Some(other)) => {
            (other.constant || !variable.constant)
                && is_stored_alike(other)
                && other.initializer.as_ref().is_some_and(|other| same_constant(value, other))
        }
        (Contents::Fixed(_) | Contents::NeverRead, None) => true,
        (_, Some(other)) => {
            let starts_alike = match (&variable.initializer, &other.initializer) {
                (Some(value), Some(other)) => same_constant(value, other),
                (Some(_), None) => properties.linkage == Linkage::AvailableExternally,
                (None, other) => other.is_none(),
            };
            side == Side::Source && other.constant == variable.constant && starts_alike && is_stored_alike(other)
        }
        (_, None) => !is_local,
    };
    if !is_same_object && (is_local || side == Side::Source) {
        return Err(unsupported("change to the definition of"));
    }
    let raised = counterpart.and_then(|other| other.properties.align).filter(|_| is_final);
    Ok(Global {
        space: properties.address_space.unwrap_or(0),
        size: is_final.then_some(least_size),
        least_size,
        align: align.max(raised.unwrap_or(1)),
        is_read_only,
        is_local,
        contents,
        side,
    })
}

/// Equality up to the different ways in which LLVM's versions spell zeros, strings and splats.
fn same_constant(a: &Constant, b: &Constant) -> bool {
    fn is_zero(constant: &Constant) -> bool {
        match constant.kind() {
            ConstantKind::Aggregate(parts) => parts.iter().all(is_zero),
            ConstantKind::Splat(scalar) => is_zero(scalar),
            ConstantKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            _ => *constant == Constant::zero(constant.ty().clone()),
        }
    }
    match (a.kind(), b.kind()) {
        _ if !a.ty().matches(b.ty()) => false,
        _ if a.kind() == b.kind() || is_zero(a) && is_zero(b) => true,
        (ConstantKind::Aggregate(a), ConstantKind::Aggregate(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_constant(a, b))
        }
        (ConstantKind::Aggregate(parts), ConstantKind::Bytes(bytes)) => {
            parts.iter().map(Constant::as_u64).eq(bytes.iter().map(|&byte| Some(byte.into())))
        }
        (ConstantKind::Aggregate(parts), ConstantKind::Splat(scalar)) => parts.iter().all(|part| part == scalar),
        _ => false,
    }
}

fn contents<'a>(module: &'a Module, name: &Name, variable: &'a Variable) -> Contents<'a> {
    let linkage = variable.properties.linkage;
    let known =
        variable.initializer.as_ref().filter(|_| !linkage.is_interposable() && !variable.externally_initialized);
    match known {
        Some(value) if variable.constant => Contents::Fixed(value),
        Some(value) if linkage.is_local() => match Uses::of(module, name) {
            Some(Uses { read: _, written: false }) => Contents::Fixed(value),
            Some(Uses { read: false, written: true }) => Contents::NeverRead,
            _ if matches!(value.kind(), ConstantKind::Undef | ConstantKind::Poison) => Contents::Unknown,
            _ => Contents::Initially(value),
        },
        _ => Contents::Unknown,
    }
}

#[derive(Default)]
struct Uses {
    read: bool,
    written: bool,
}

impl Uses {
    /// None if the address goes anywhere that cannot be followed.
    fn of(module: &Module, name: &Name) -> Option<Self> {
        let initializers = module.variables.values().filter_map(|variable| variable.initializer.as_ref());
        if initializers.chain(module.aliases.values().map(|alias| &alias.target)).any(|value| mentions(value, name)) {
            return None;
        }
        let mut uses = Self::default();
        module.functions.values().try_for_each(|function| uses.add(function, name))?;
        Some(uses)
    }

    fn add(&mut self, function: &Function, name: &Name) -> Option<()> {
        let mut derived = FxHashSet::<InstId>::default();
        loop {
            let known = derived.len();
            for (id, inst) in function.instructions() {
                for (position, operand) in inst.operands.iter().enumerate() {
                    match operand {
                        Value::Inst(id) if derived.contains(id) => {}
                        Value::Const(constant) if mentions(constant, name) => {
                            constant.ty().address_space().map(drop)?
                        }
                        _ => continue,
                    }
                    let is_volatile = inst.flags.contains(lockstep_ir::Flags::VOLATILE);
                    match (&inst.op, inst.intrinsic(), position) {
                        _ if is_volatile => return None,
                        (Op::Load(_), ..) | (_, Some(Intrinsic::MemCpy | Intrinsic::MemMove), 1) => self.read = true,
                        (Op::Store(_), _, 1)
                        | (_, Some(Intrinsic::MemCpy | Intrinsic::MemMove | Intrinsic::MemSet), 0) => {
                            self.written = true
                        }
                        (
                            Op::GetElementPtr(_)
                            | Op::Select
                            | Op::Phi
                            | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast),
                            ..,
                        ) => {
                            derived.insert(id);
                        }
                        (Op::ICmp(_), ..) => {}
                        _ => return None,
                    }
                }
            }
            if derived.len() == known {
                return Some(());
            }
        }
    }
}

fn mentions(constant: &Constant, name: &Name) -> bool {
    constant.symbol() == Some(name) || constant.parts().iter().any(|part| mentions(part, name))
}
