//! The types and constants of a module.

use super::annotations::Annotations;
use super::binary::{Id, Instruction, string};
use super::problem::{Lifted, ill_formed, unsupported, unsupported_kind};
use lockstep_ir::limits::MAX_NESTING;
use lockstep_ir::{BigUint, CastOp, Constant, ConstantExpr, ConstantKind, Flags, FloatKind, StructType, Type};
use rspirv::spirv::{BuiltIn, Decoration, FPEncoding, Op, StorageClass};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const MAX_INT_WIDTH: u32 = 1024;
const MAX_LANES: u32 = 1024;
/// Ids share their parts, so a few words can describe a type or constant that is too large to write out.
const MAX_TYPE_NODES: u32 = 1 << 12;
const MAX_CONSTANT_NODES: u32 = 1 << 20;

pub(super) struct Scope<'a> {
    pub annotations: Annotations<'a>,
    pub pointer_bits: u32,
    /// The `Undef` or `Poison` that stands for `OpUndef`.
    pub undefined: ConstantKind,
    entries: FxHashMap<Id, Lifted<(Entry, Extent)>>,
}

#[derive(Clone)]
pub(super) enum Entry {
    Type {
        ty: Type,
        pointee: Option<Id>,
    },
    Constant {
        value: Constant,
        ty: Id,
    },
    BuiltIn(BuiltIn, Id),
    /// An extended instruction set, by name.
    Import(String),
}

#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    nodes: u32,
    /// Whether some part comes from `OpUndef`.
    undefined: bool,
}

impl<'a> Scope<'a> {
    pub fn new(annotations: Annotations<'a>, pointer_bits: u32, undefined: ConstantKind) -> Self {
        Self { annotations, pointer_bits, undefined, entries: FxHashMap::default() }
    }

    pub fn entry(&self, id: Id) -> Lifted<&Entry> {
        let entry = self.entries.get(&id).ok_or_else(|| ill_formed(format_args!("%{id} is not defined here")))?;
        entry.as_ref().map(|(entry, _)| entry).map_err(Clone::clone)
    }

    pub fn ty(&self, id: Id) -> Lifted<Type> {
        match self.entry(id)? {
            Entry::Type { ty, .. } => Ok(ty.clone()),
            _ => Err(ill_formed(format_args!("%{id} is no type"))),
        }
    }

    /// What a pointer type points to.
    pub fn pointee(&self, id: Id) -> Lifted<Type> {
        match self.entry(id)? {
            Entry::Type { pointee: Some(pointee), .. } => self.ty(*pointee),
            _ => Err(ill_formed(format_args!("%{id} is no pointer type"))),
        }
    }

    /// A constant and the id of its type.
    pub fn constant(&self, id: Id) -> Lifted<(Constant, Id)> {
        match self.entry(id)? {
            Entry::Constant { value, ty } => Ok((value.clone(), *ty)),
            Entry::BuiltIn(kind, _) => Err(unsupported(format_args!("the address of the built-in {kind:?}"))),
            _ => Err(ill_formed(format_args!("%{id} is no value"))),
        }
    }

    /// An integer constant, such as a scope or an array's length.
    pub fn integer(&self, id: Id) -> Lifted<u64> {
        let known = self.constant(id).ok().and_then(|(value, _)| value.as_u64());
        known.ok_or_else(|| unsupported("a scope, length or mask that is no constant"))
    }

    pub fn is_partly_undefined(&self, id: Id) -> bool {
        self.extent(id).undefined
    }

    /// Records an entry that has no parts.
    pub fn insert(&mut self, id: Id, entry: Lifted<Entry>) {
        self.entries.insert(id, entry.map(|entry| (entry, Extent { depth: 1, nodes: 1, undefined: false })));
    }

    /// Takes in an instruction that may define a type, a constant or an instruction set.
    pub fn define(&mut self, inst: &Instruction) {
        if inst.op == Op::TypeForwardPointer {
            if let [id, class] = inst.operands[..] {
                self.insert(id, address_space(class).map(|space| Entry::Type { ty: Type::ptr(space), pointee: None }));
            }
        } else if inst.id != 0 {
            let entry = self.measure(inst).and_then(|extent| Ok((self.lift(inst)?, extent)));
            self.entries.insert(inst.id, entry.map_err(|problem| problem.at(inst.number)));
        }
    }

    fn extent(&self, id: Id) -> Extent {
        self.entries.get(&id).and_then(|entry| entry.as_ref().ok()).map_or_else(Extent::default, |entry| entry.1)
    }

    fn measure(&self, inst: &Instruction) -> Lifted<Extent> {
        let (parts, limit) = match inst.op {
            Op::TypeStruct => (inst.rest(0), MAX_TYPE_NODES),
            Op::TypeArray => (inst.operands.get(..1).unwrap_or_default(), MAX_TYPE_NODES),
            Op::ConstantComposite | Op::SpecConstantComposite => (inst.rest(0), MAX_CONSTANT_NODES),
            Op::SpecConstantOp => (inst.rest(1), MAX_TYPE_NODES),
            _ => (&[][..], 1),
        };
        let mut whole = Extent { depth: 1, nodes: 1, undefined: inst.op == Op::Undef };
        for part in parts.iter().map(|&id| self.extent(id)) {
            whole.depth = whole.depth.max(part.depth + 1);
            whole.nodes = whole.nodes.saturating_add(part.nodes);
            whole.undefined |= part.undefined;
        }
        if whole.depth >= MAX_NESTING || whole.nodes > limit {
            return Err(unsupported(format_args!(
                "{} with more than {limit} parts or {MAX_NESTING} levels",
                inst.name()
            )));
        }
        Ok(whole)
    }

    fn lift(&self, inst: &Instruction) -> Lifted<Entry> {
        self.annotations.expect_only(inst.id, &[Decoration::CPacked])?;
        Ok(match inst.op {
            Op::ExtInstImport => Entry::Import(String::from_utf8_lossy(&string(&inst.operands)).into_owned()),
            Op::TypePointer => {
                Entry::Type { ty: Type::ptr(address_space(inst.word(0)?)?), pointee: Some(inst.word(1)?) }
            }
            _ if inst.ty == 0 => Entry::Type { ty: self.lift_type(inst)?, pointee: None },
            _ => Entry::Constant { value: self.lift_constant(inst)?, ty: inst.ty },
        })
    }

    fn lift_type(&self, inst: &Instruction) -> Lifted<Type> {
        let member = |id| Some(self.ty(id)?).filter(|ty| *ty != Type::Void).ok_or_else(|| ill_formed("a void member"));
        Ok(match (inst.op, &inst.operands[..]) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::BOOL,
            (Op::TypeInt, &[width @ 2..=MAX_INT_WIDTH, _]) => Type::Int(width),
            (Op::TypeFloat, [16]) => Type::Float(FloatKind::Half),
            (Op::TypeFloat, [32]) => Type::Float(FloatKind::Float),
            (Op::TypeFloat, [64]) => Type::Float(FloatKind::Double),
            (Op::TypeFloat, &[16, encoding]) if encoding == FPEncoding::BFloat16KHR as u32 => {
                Type::Float(FloatKind::BFloat)
            }
            (Op::TypeVector, &[element, lanes @ 1..=MAX_LANES]) => match self.ty(element)? {
                element @ (Type::Int(_) | Type::Float(_)) => Type::vector(lanes, element),
                _ => return Err(unsupported("OpTypeVector of other than numbers or booleans")),
            },
            (Op::TypeArray, &[element, length]) => Type::array(self.integer(length)?, member(element)?),
            (Op::TypeStruct, members) => Type::Struct(Arc::new(StructType {
                fields: members.iter().map(|&id| member(id)).collect::<Lifted<_>>()?,
                packed: self.annotations.has(inst.id, Decoration::CPacked),
            })),
            (Op::TypeInt | Op::TypeFloat, [width, ..]) => {
                return Err(unsupported(format_args!("{} of {width} bits", inst.name())));
            }
            _ => return Err(unsupported(inst.name())),
        })
    }

    fn lift_constant(&self, inst: &Instruction) -> Lifted<Constant> {
        let ty = self.ty(inst.ty)?;
        match (inst.op, &ty) {
            (_, Type::Void) => Err(unsupported(inst.name())),
            (Op::ConstantTrue | Op::ConstantFalse, Type::Int(1)) => Ok(Constant::bool(inst.op == Op::ConstantTrue)),
            (Op::Constant, _) => number(&ty, &inst.operands),
            (Op::ConstantNull, _) => Ok(Constant::zero(ty)),
            (Op::Undef, _) => Ok(Constant::new(ty, self.undefined.clone())),
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => {
                let parts = self.constants(&inst.operands)?;
                let fits = |(index, part): (usize, &Constant)| member_type(&ty, index as u64) == Some(part.ty());
                if member_type(&ty, parts.len() as u64).is_some()
                    || parts.is_empty()
                    || !parts.iter().enumerate().all(fits)
                {
                    return Err(ill_formed("the constituents of a constant do not fit its type"));
                }
                Ok(Constant::new(ty, ConstantKind::Aggregate(parts)))
            }
            (Op::SpecConstantOp, _) => self.address_expression(inst, ty),
            _ => Err(unsupported(inst.name())),
        }
    }

    fn constants(&self, ids: &[Id]) -> Lifted<Vec<Constant>> {
        ids.iter().map(|&id| Ok(self.constant(id)?.0)).collect()
    }

    /// Producers use `OpSpecConstantOp` for LLVM's constant expressions on addresses.
    fn address_expression(&self, inst: &Instruction, ty: Type) -> Lifted<Constant> {
        let (base, base_type) = self.constant(inst.word(1)?)?;
        let cast = |cast| (lockstep_ir::Op::Cast(cast), Flags::empty(), vec![base.clone()]);
        let (op, flags, operands) = match Op::from_u32(inst.word(0)?) {
            Some(Op::Bitcast) if *base.ty() == ty => return Ok(base),
            Some(Op::PtrCastToGeneric | Op::GenericCastToPtr) => cast(CastOp::AddrSpaceCast),
            Some(Op::ConvertPtrToU) => cast(CastOp::PtrToInt),
            Some(Op::ConvertUToPtr) => cast(CastOp::IntToPtr),
            Some(
                op @ (Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain),
            ) => {
                let steps = self.constants(inst.rest(2))?.into_iter().map(Into::into).collect();
                let gep = super::memory::access_chain(op, self.pointee(base_type)?, base.into(), steps, ty.clone())?;
                (gep.op, gep.flags, gep.operands.iter().filter_map(|step| step.as_const().cloned()).collect())
            }
            other => return Err(unsupported_kind("specialization operation", other, inst.word(0)?)),
        };
        Ok(Constant::new(ty, ConstantKind::Expr(ConstantExpr { op, flags, operands, in_range: None })))
    }
}

/// A literal of this type, low word first.
pub(super) fn number(ty: &Type, words: &[u32]) -> Lifted<Constant> {
    let fits = |bits: u32| words.len() == bits.div_ceil(32) as usize;
    match *ty {
        Type::Int(width) if fits(width) => Ok(Constant::int(width, BigUint::from_slice(words))),
        Type::Float(kind) if fits(kind.bits()) => {
            let bits = words.iter().rev().fold(0, |high, &word| high << 32 | u128::from(word));
            Ok(Constant::new(ty.clone(), ConstantKind::Float(bits & ((1 << kind.bits()) - 1))))
        }
        _ => Err(ill_formed("a literal does not fit its type")),
    }
}

/// The type of one member of a vector, array or struct.
pub(super) fn member_type(ty: &Type, index: u64) -> Option<&Type> {
    match ty {
        Type::Vector(lanes, element) if index < u64::from(*lanes) => Some(element),
        Type::Array(length, element) if index < *length => Some(element),
        Type::Struct(structure) => structure.fields.get(usize::try_from(index).ok()?),
        _ => None,
    }
}

/// LLVM's number for a storage class.
fn address_space(class: u32) -> Lifted<u32> {
    Ok(match StorageClass::from_u32(class) {
        Some(StorageClass::Function) => 0,
        Some(StorageClass::CrossWorkgroup) => 1,
        Some(StorageClass::UniformConstant) => 2,
        Some(StorageClass::Workgroup) => 3,
        Some(StorageClass::Generic) => 4,
        Some(StorageClass::Input) => 7,
        Some(StorageClass::Private) => 10,
        other => return Err(unsupported_kind("storage class", other, class)),
    })
}
