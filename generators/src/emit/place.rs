//! Memory that is safe to access, and the many ways of computing a pointer into it.
//!
//! A region is an array behind a parameter, an `alloca` or a global. A [`Place`] is a pointer into one, with the bytes
//! known to follow it. Where lanes run together each has a slice of its own, since a race would leave only poison.

use super::{control, memory, wave};
use crate::Feature;
use crate::builder::{Builder, Known, Role, i32_value};
use crate::constants;
use crate::dialect::word;
use crate::target::{Family, GLOBAL_SPACE, SHARED_SPACE};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{
    Attr, Attrs, BinaryOp, CastOp, Constant, ConstantKind, Flags, GlobalProperties, Inst, Linkage, Name, Op, Type,
    Value, Variable,
};

#[derive(Clone, PartialEq)]
pub struct Place {
    pub pointer: Value,
    pub element: Type,
    pub room: u64,
    pub align: u64,
    pub writable: bool,
    /// The caller chooses how far the region goes, so any offset is right for some inputs.
    pub open: bool,
    /// A number for the region, unless the pointer may lead into one of several.
    pub region: Option<u32>,
}

/// Whether values of the type fill whole bytes, so that they can be stored as one type and loaded as another.
pub fn is_bytewise(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Int(8 | 16 | 32 | 64) | Type::Float(_))
}

/// The alignment that is left `offset` bytes after an aligned address.
pub fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

impl Builder<'_> {
    pub fn size_of(&self, ty: &Type) -> u64 {
        self.target.layout.alloc_size(self.module, ty).unwrap_or(1)
    }

    pub fn space_of(&self, place: &Place) -> u32 {
        self.type_of(&place.pointer).address_space().unwrap_or(0)
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        self.known().filter_map(|known| if let Known::Place(place) = known { Some(place) } else { None })
    }

    fn is_per_thread(&self) -> bool {
        self.role == Role::Kernel || self.swarm.is_convergent()
    }
}

/// An old or new place with `bytes` for values of `ty`.
pub fn base(b: &mut Builder, ty: &Type, bytes: u64, write: bool) -> Place {
    let punning = b.has(Feature::TypePunning) && is_bytewise(ty);
    let holds = |place: &Place| place.element == element_for(ty) || punning && is_bytewise(&place.element);
    let fitting = b.places().filter(|place| place.room >= bytes && (place.writable || !write) && holds(place));
    let old = b.dice.any(fitting).cloned().filter(|_| b.dice.chance(if b.function.params.len() > 4 { 95 } else { 72 }));
    match old {
        Some(place) => {
            if place.element != element_for(ty) {
                b.features.insert(Feature::TypePunning);
            }
            place
        }
        None => new_region(b, ty, bytes, write),
    }
}

fn element_for(ty: &Type) -> Type {
    if is_bytewise(ty) { ty.scalar().clone() } else { ty.clone() }
}

/// A place that is yet to get its pointer.
pub fn plan(b: &Builder, ty: &Type, bytes: u64) -> Place {
    let element = element_for(ty);
    let unit = b.size_of(&element);
    let room = bytes.next_multiple_of(unit).max(unit * b.dice.pick(&[1, 2, 2, 4, 4, 4, 8]));
    let align = b.dice.pick(&[unit, unit, b.size_of(ty), 16]).next_power_of_two().min(64);
    let region = Some(b.function.insts.len() as u32 + b.function.params.len() as u32);
    Place { pointer: Constant::zero(Type::ptr(0)).into(), element, room, align, writable: true, open: false, region }
}

pub fn array_type(b: &Builder, place: &Place) -> Type {
    Type::array(place.room / b.size_of(&place.element), place.element.clone())
}

fn new_region(b: &mut Builder, ty: &Type, bytes: u64, write: bool) -> Place {
    let plan = plan(b, ty, bytes);
    if b.tries(Feature::Alloca, 55) {
        return local(b, plan);
    }
    if !(write && b.is_per_thread()) && b.tries(Feature::Global, 40) {
        return global(b, plan, write);
    }
    let writable = write || b.dice.chance(70);
    let space = parameter_space(b, writable);
    parameter(b, Place { writable, ..plan }, space)
}

pub fn parameter_space(b: &mut Builder, writable: bool) -> u32 {
    let Some(generic) = b.target.generic_space() else { return 0 };
    if b.tries(Feature::AddressSpace, 70) {
        let third = if writable { GLOBAL_SPACE } else { b.target.constant_space() };
        return b.dice.pick(&[if b.role == Role::Kernel { GLOBAL_SPACE } else { generic }, SHARED_SPACE, third]);
    }
    if b.role == Role::Kernel || b.target.family != Family::Nvidia && b.dice.chance(50) { GLOBAL_SPACE } else { 0 }
}

/// An `alloca` that nothing has been stored in.
pub fn allocate(b: &mut Builder, plan: Place) -> Place {
    let count = plan.room / b.size_of(&plan.element);
    let as_vector = Type::vector(count as u32, plan.element.clone());
    let allocated = match b.dice.below(4) {
        _ if count == 1 => plan.element.clone(),
        0 if is_bytewise(&plan.element) && b.swarm.allows(&as_vector) => as_vector,
        1 if count <= 4 => Type::structure(vec![plan.element.clone(); count as usize]),
        _ => array_type(b, &plan),
    };
    let inst = Inst::new(
        Op::Alloca { allocated: allocated.into(), align: Some(plan.align) },
        Type::ptr(b.target.layout.alloca_space),
        [],
    );
    Place { pointer: b.in_prologue(|b| b.pin(inst)), ..plan }
}

pub fn local(b: &mut Builder, plan: Place) -> Place {
    let place = allocate(b, plan);
    memory::initialize(b, &place);
    b.scope.push(Known::Place(place.clone()));
    place
}

pub fn add_variable(b: &mut Builder, ty: Type, space: u32, align: u64, initializer: Option<Constant>) -> (Value, Name) {
    let name = b.unused_name("g");
    let address_space = (space != 0).then_some(space);
    let variable = Variable {
        properties: GlobalProperties { address_space, align: Some(align), ..GlobalProperties::default() },
        ty,
        constant: false,
        externally_initialized: false,
        initializer,
        clauses: Vec::new(),
        attrs: Attrs::default(),
        metadata: Vec::new(),
        line: 0,
    };
    b.module.variables.insert(name.clone(), variable);
    (Constant::global(name.clone(), space).into(), name)
}

fn global(b: &mut Builder, plan: Place, write: bool) -> Place {
    let constant = !write && (b.is_per_thread() || b.dice.chance(70));
    let ty = array_type(b, &plan);
    let initializer = (constant || b.dice.chance(50)).then(|| {
        let elements =
            (0..plan.room / b.size_of(&plan.element)).filter_map(|_| b.constant(&plan.element).as_const().cloned());
        Constant::new(ty.clone(), ConstantKind::Aggregate(elements.collect()))
    });
    let space = match b.target.family {
        Family::Other => 0,
        _ if constant => b.target.constant_space(),
        _ => GLOBAL_SPACE,
    };
    let (pointer, name) = add_variable(b, ty, space, plan.align, initializer);
    if constant {
        b.module.variables[&name].constant = true;
        b.module.variables[&name].properties.linkage = b.dice.pick(&[Linkage::Internal, Linkage::External]);
    }
    let place = Place { pointer, writable: !constant, ..plan };
    b.everywhere.push(Known::Place(place.clone()));
    place
}

/// A region behind a new parameter.
pub fn parameter(b: &mut Builder, plan: Place, mut space: u32) -> Place {
    let sliced = b.role != Role::Callee && b.is_per_thread() && (plan.writable || b.dice.chance(70));
    let by_value = !b.is_per_thread() || b.role == Role::Callee;
    let by_value = by_value && b.tries(Feature::Byval, if b.role == Role::Callee { 75 } else { 20 });
    let mut attrs = Vec::new();
    if by_value {
        attrs.extend([Attr::Typed("byval".into(), array_type(b, &plan)), Attr::Align(plan.align)]);
        let foreign = b.target.generic_space().is_some() && b.tries(Feature::ForeignByval, 60);
        space = match foreign {
            true => b.dice.pick(&[GLOBAL_SPACE, b.target.generic_space().unwrap_or(0)]),
            false => b.target.layout.alloca_space,
        };
    } else if b.tries(Feature::PointerAttributes, 85) {
        let may_escape = [Feature::PointerValue, Feature::UnknownCall, Feature::DefinedCall, Feature::PointerMask];
        let kept = !may_escape.into_iter().any(|feature| b.has(feature))
            && b.swarm.lead.is_none_or(|lead| lead == Feature::Load);
        let possible = [
            (60, Some(word("noalias"))),
            (35, Some(word("noundef"))),
            (15, (space == 0).then(|| word("nonnull"))),
            (50, (!plan.writable).then(|| word("readonly"))),
            (30, kept.then(|| b.target.no_capture())),
            (40, Some(Attr::Align(plan.align))),
            (45, Some(Attr::Dereferenceable(plan.room))),
        ];
        attrs.extend(possible.into_iter().filter_map(|(percent, attr)| attr.filter(|_| b.dice.chance(percent))));
    }
    let pointer = b.add_param(Type::ptr(space), attrs.into_iter().collect());
    let mut place = Place { pointer, open: !by_value && b.role == Role::Function && !b.is_per_thread(), ..plan };
    if sliced {
        let (slice, id) = (
            if place.room == b.size_of(&place.element) { place.element.clone() } else { array_type(b, &place) },
            wave::thread_id(b),
        );
        place.pointer = b.in_prologue(|b| {
            let id = if b.dice.chance(60) { b.pin(Inst::new(Op::Cast(CastOp::ZExt), Type::Int(64), [id])) } else { id };
            gep(b, slice, &place.pointer, vec![id], true)
        });
        place.align = align_at(place.align, place.room);
    }
    b.everywhere.push(Known::Place(place.clone()));
    place
}

/// A `getelementptr` whose result stays inside its object.
pub fn gep(b: &mut Builder, source: Type, pointer: &Value, indices: Vec<Value>, forwards: bool) -> Value {
    let shape = indices.last().map_or(Type::BOOL, |index| b.type_of(index));
    let ty = shape.with_scalar(b.type_of(pointer));
    let mut inst = Inst::new(Op::GetElementPtr(source), ty, [pointer.clone()].into_iter().chain(indices));
    inst.flags.set(Flags::INBOUNDS, b.dice.chance(65));
    inst.flags.set(Flags::NUW, forwards && b.target.since(19) && b.dice.chance(25));
    b.pin(inst)
}

/// The place `index` values of type `unit` further on.
pub fn element(b: &mut Builder, from: &Place, unit: &Type, index: i128) -> Place {
    if index == 0 {
        return from.clone();
    }
    let offset = index * i128::from(b.size_of(unit));
    let number = |value: i128| Value::from(Constant::int(b.dice.pick(&[64, 64, 32]), value));
    let (source, indices) = match b.dice.below(8) {
        0..=1 if !b.swarm.portable => (Type::Int(8), vec![number(offset)]),
        2 if index > 0 => (Type::array(index as u64 + 1, unit.clone()), vec![number(0), number(index)]),
        3 if (1..4).contains(&index) && !b.swarm.portable => {
            (Type::structure(vec![unit.clone(); index as usize + 1]), vec![i32_value(0), i32_value(index)])
        }
        _ => (unit.clone(), vec![number(index)]),
    };
    let pointer = gep(b, source, &from.pointer, indices, index > 0);
    let room = (i128::from(from.room) - offset) as u64;
    Place { pointer, room, align: align_at(from.align, offset as u64), ..from.clone() }
}

/// A pointer for one access of `ty`, which later accesses may use too.
pub fn address(b: &mut Builder, ty: &Type, write: bool) -> Place {
    let bytes = b.size_of(ty);
    let mut place = base(b, ty, bytes, write);
    for _ in 0..b.dice.pick(&[0, 0, 1, 1, 1, 2, 3]) {
        place = derive(b, place, bytes);
    }
    if !b.places().any(|known| *known == place) {
        b.scope.push(Known::Place(place.clone()));
    }
    place
}

/// Another place with at least `bytes` of room.
fn derive(b: &mut Builder, from: Place, bytes: u64) -> Place {
    let unit = from.element.clone();
    let slots = (from.room - bytes) / b.size_of(&unit) + 1;
    if let Some(generic) = b.target.generic_space()
        && ![generic, b.target.constant_space()].contains(&b.space_of(&from))
        && b.tries(Feature::AddressSpace, 60)
    {
        return cast_to(b, from, generic);
    }
    if b.tries(Feature::PointerSelect, 30) {
        return either(b, from, bytes);
    }
    if !b.swarm.portable && b.tries(Feature::PointerMask, 30) {
        return masked(b, from);
    }
    if (slots > 1 || from.open) && b.tries(Feature::VariableIndex, 50) {
        return indexed(b, from, slots);
    }
    let backwards = from.open && b.dice.chance(10);
    let place = element(b, &from, &unit, if backwards { -1 } else { b.dice.below(slots.min(4) as u32).into() });
    if b.size_of(&unit) > 1 && place.room > bytes && is_bytewise(&unit) && b.tries(Feature::TypePunning, 12) {
        return element(b, &place, &Type::Int(8), 1);
    }
    place
}

pub fn cast_to(b: &mut Builder, from: Place, space: u32) -> Place {
    if b.space_of(&from) == space {
        return from;
    }
    let pointer = b.pin(Inst::new(Op::Cast(CastOp::AddrSpaceCast), Type::ptr(space), [from.pointer.clone()]));
    Place { pointer, ..from }
}

/// An index as programs compute them: narrow, perhaps with an offset, and then widened.
pub fn narrow_index(b: &mut Builder) -> Value {
    let ty =
        Type::Int(b.dice.any(b.swarm.widths.iter().copied().filter(|width| (4..=16).contains(width))).unwrap_or(8));
    let index = b.input(&ty);
    if b.dice.chance(50) {
        return index;
    }
    let offset = b.operand(&ty, 0, 65);
    b.binary(BinaryOp::Add, index, offset)
}

pub fn widen_index(b: &mut Builder, index: Value, signed: bool) -> Value {
    b.resize(index, &Type::Int(b.target.layout.index_bits(0)), signed)
}

fn indexed(b: &mut Builder, from: Place, slots: u64) -> Place {
    let counters = b.scope.iter().filter_map(|known| match known {
        Known::Counter(value, most) if from.open || *most < slots => Some((value.clone(), *most)),
        _ => None,
    });
    let (index, most) = match b.dice.recent(counters).filter(|_| b.dice.chance(85)) {
        Some(counter) => counter,
        None if from.open && (slots == 1 || b.dice.chance(50)) => (narrow_index(b), u64::MAX),
        None => {
            let ty = Type::Int(b.dice.any(b.swarm.widths.iter().copied().filter(|&width| width >= 8)).unwrap_or(32));
            let (any, most) = (b.leaf(&ty), (1 << slots.ilog2()) - 1);
            (b.pin_binary(BinaryOp::And, any, most.into()), most)
        }
    };
    let index = if b.dice.chance(70) { widen_index(b, index, b.dice.chance(50)) } else { index };
    let unit = b.size_of(&from.element);
    let pointer = gep(b, from.element.clone(), &from.pointer, vec![index], most != u64::MAX);
    let room = if from.open { from.room } else { from.room - most * unit };
    Place { pointer, room, align: align_at(from.align, unit), ..from }
}

/// One of two places, through a select or a phi.
fn either(b: &mut Builder, first: Place, bytes: u64) -> Place {
    let space = b.space_of(&first);
    let castable =
        |place: &Place| Some(space) == b.target.generic_space() && b.space_of(place) != b.target.constant_space();
    let partners = b.places().filter(|other| {
        other.pointer != first.pointer
            && other.room >= bytes
            && other.element == first.element
            && (other.writable || !first.writable)
            && (b.space_of(other) == space || castable(other))
    });
    let second = b.dice.any(partners).cloned().unwrap_or_else(|| first.clone());
    let condition = control::condition(b, 0);
    let step = |b: &mut Builder, place: &Place| {
        let slots = (place.room - bytes) / b.size_of(&place.element) + 1;
        let moved = element(b, place, &place.element, b.dice.below(slots.min(3) as u32).into());
        cast_to(b, moved, space)
    };
    let (pointer, [one, other]) = if b.may_nest() && b.tries(Feature::Branch, 70) {
        let join = b.open_join("join", vec![Type::ptr(space)]);
        let blocks = [b.new_block("then"), b.new_block("else")];
        b.branch_on(condition, blocks[0], blocks[1]);
        let arms = [(blocks[0], &first), (blocks[1], &second)].map(|(block, place)| {
            b.enter(block);
            let place = step(b, place);
            b.jump_to(join, vec![place.pointer.clone()]);
            place
        });
        let pointer = b.close_join().remove(0);
        b.scope.retain(|known| !matches!(known, Known::Value(value, _) if *value == pointer));
        (pointer, arms)
    } else {
        let arms = [step(b, &first), step(b, &second)];
        let operands = [condition, arms[0].pointer.clone(), arms[1].pointer.clone()];
        (b.pin(Inst::new(Op::Select, Type::ptr(space), operands)), arms)
    };
    Place {
        pointer,
        room: one.room.min(other.room),
        align: one.align.min(other.align),
        open: one.open && other.open,
        region: one.region.filter(|_| one.region == other.region),
        ..one
    }
}

/// Clears low bits of the address: any few if the region is open, else those that are clear already.
fn masked(b: &mut Builder, from: Place) -> Place {
    let align = if from.open { from.align.max(1 << b.dice.below(5)) } else { from.align };
    let bits = Type::Int(b.target.layout.index_bits(b.space_of(&from)));
    let mask =
        if from.open && b.dice.chance(25) { b.input(&bits) } else { constants::int(&bits, -i128::from(align)).into() };
    match b.intrinsic_inst(Intrinsic::PtrMask, &b.type_of(&from.pointer), vec![from.pointer.clone(), mask]) {
        Some(inst) => Place { pointer: b.pin(inst), align, ..from },
        None => from,
    }
}

/// Pointers as plain values, which nothing is accessed through, and integers made from them.
pub fn pointer_value(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let pointer_type = ty.with_scalar(Type::ptr(0));
    if ty.int_width().is_some_and(|width| width > 1) {
        b.dice.chance(40).then_some(())?;
        let pointer = b.value(&pointer_type, size);
        return Some(b.cast(CastOp::PtrToInt, pointer, ty));
    }
    (*ty == pointer_type).then_some(())?;
    let accessed = b.dice.any(b.places().filter(|place| place.open && b.type_of(&place.pointer) == *ty));
    if let Some(place) = accessed.filter(|_| b.dice.chance(40)) {
        return Some(place.pointer.clone());
    }
    let [for_base, for_index] = b.dice.split(size);
    let base = b.value(ty, for_base);
    let index = b.operand(&b.int_like(ty), for_index, 45);
    let stride = b.dice.pick(&[Type::Int(8), Type::Int(8), Type::Int(32), Type::array(3, Type::Int(16))]);
    Some(b.emit(Inst::new(Op::GetElementPtr(stride), ty.clone(), [base, index])))
}
