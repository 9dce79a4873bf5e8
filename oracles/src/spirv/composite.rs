//! Vectors, arrays and structs as values.

use super::emit::{Emitter, index};
use super::problem::{Lifted, ill_formed};
use super::scope::member_type;
use lockstep_ir::{Constant, ConstantKind, Op, Type, Value};

/// The component of `OpVectorShuffle` that has no source.
const NO_SOURCE: u32 = u32::MAX;

impl Emitter<'_> {
    pub fn member(&mut self, composite: &Value, position: u32) -> Lifted<Value> {
        let ty = self.type_of(composite);
        let member = checked_member(&ty, position)?;
        Ok(match ty {
            Type::Vector(..) => self.op(Op::ExtractElement, member, [composite, &index(position)]),
            _ => self.op(Op::ExtractValue([position].into()), member, [composite]),
        })
    }

    pub fn extract(&mut self, composite: Value, path: &[u32]) -> Lifted<Value> {
        path.iter().try_fold(composite, |outer, &position| self.member(&outer, position))
    }

    pub fn insert(&mut self, composite: &Value, path: &[u32], object: Value) -> Lifted<Value> {
        let (position, object) = match *path {
            [] => return Ok(object),
            [position] => (position, object),
            [position, ref deeper @ ..] => {
                let inner = self.member(composite, position)?;
                (position, self.insert(&inner, deeper, object)?)
            }
        };
        let ty = self.type_of(composite);
        checked_member(&ty, position)?;
        Ok(match ty {
            Type::Vector(..) => self.op(Op::InsertElement, &ty, [composite, &object, &index(position)]),
            _ => self.op(Op::InsertValue([position].into()), &ty, [composite, &object]),
        })
    }

    /// A composite of these parts. The parts of a vector may be shorter vectors.
    pub fn construct(&mut self, ty: &Type, parts: &[Value]) -> Lifted<Value> {
        let (mut whole, mut filled) = (Constant::poison(ty.clone()).into(), 0);
        for part in parts {
            let lanes = self.type_of(part).lanes().filter(|_| ty.is_vector());
            for lane in 0..lanes.unwrap_or(1) {
                let member = if lanes.is_some() { self.member(part, lane)? } else { part.clone() };
                whole = self.insert(&whole, &[filled], member)?;
                filled += 1;
            }
        }
        match member_type(ty, filled.into()) {
            Some(_) => Err(ill_formed("a composite lacks constituents")),
            None => Ok(whole),
        }
    }

    pub fn shuffle(&mut self, first: &Value, second: &Value, components: &[u32]) -> Lifted<Value> {
        let lanes = |vector| self.type_of(vector).lanes().ok_or_else(|| ill_formed("a vector is needed"));
        let (first_lanes, second_lanes) = (lanes(first)?, lanes(second)?);
        if components.is_empty()
            || components.iter().any(|&lane| lane != NO_SOURCE && lane >= first_lanes + second_lanes)
        {
            return Err(ill_formed("a component is out of range"));
        }
        // LLVM shuffles two vectors of one length.
        let common = first_lanes.max(second_lanes);
        let mut padded = |vector: &Value, own| {
            let mask = (0..common).map(|lane| (lane < own).then_some(lane));
            if own == common { vector.clone() } else { self.select_lanes(vector, vector, mask) }
        };
        let (first, second) = (padded(first, first_lanes), padded(second, second_lanes));
        let mask = components.iter().map(|&lane| match lane {
            NO_SOURCE => None,
            _ if lane < first_lanes => Some(lane),
            _ => Some(lane - first_lanes + common),
        });
        let shuffled = self.select_lanes(&first, &second, mask);
        Ok(if components.contains(&NO_SOURCE) { self.open(shuffled) } else { shuffled })
    }

    fn select_lanes(&mut self, first: &Value, second: &Value, mask: impl Iterator<Item = Option<u32>>) -> Value {
        let lane = |lane: Option<u32>| lane.map_or(Constant::poison(Type::Int(32)), |lane| Constant::int(32, lane));
        let mask: Vec<_> = mask.map(lane).collect();
        let ty = Type::vector(mask.len() as u32, self.type_of(first).scalar().clone());
        let mask = Constant::new(ty.with_scalar(Type::Int(32)), ConstantKind::Aggregate(mask));
        self.op(Op::ShuffleVector, &ty, [first, second, &mask.into()])
    }
}

fn checked_member(ty: &Type, position: u32) -> Lifted<&Type> {
    member_type(ty, position.into()).ok_or_else(|| ill_formed("a composite lacks the member named"))
}
