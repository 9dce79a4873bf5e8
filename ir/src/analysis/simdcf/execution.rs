//! Which values live in the EM register, and which of their uses the hardware cannot serve.

use super::register::{Held, Register};
use super::{EM_FIELD, SimdFunction, extracted, flag_field, genx_name};
use crate::lane_ops::SimdOp;
use crate::{Constant, Inst, InstId, Name, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Parts of the names of GenX intrinsics that send a message, and so take the EM as their predicate.
const MESSAGES: [&str; 9] = ["gather", "scatter", "atomic", "send", "lsc.", "svm.", "sample", "load", "typed"];

/// How a function that is no kernel takes the EM, and perhaps gives it back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub param: u32,
    /// The path to the EM in the result: empty if it is the result itself, else one field.
    pub result: Option<Vec<u32>>,
}

pub type Interfaces = FxHashMap<Name, Interface>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaskFault {
    pub user: InstId,
    /// The position of the operand.
    pub index: usize,
    pub problem: MaskProblem,
    /// Whether the operand must be the register itself, so that no copy can stand in for it.
    pub needs_register: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskProblem {
    /// The register holds another value by then.
    Stale,
    /// The operand must be an EM value and is not.
    Foreign,
    /// The user cannot read the register.
    Forbidden,
}

pub struct ExecutionMasks<'a> {
    simd: &'a SimdFunction<'a>,
    callees: &'a Interfaces,
    pub interface: Option<Interface>,
    phis: FxHashSet<InstId>,
    /// The operands that must be the register, each with the instruction at which it is read.
    demands: FxHashMap<(InstId, usize), InstId>,
}

impl<'a> ExecutionMasks<'a> {
    /// A phi that leads to a goto, a join or the like is an EM value. With `every_phi`, so is any phi of EM values.
    pub fn new(simd: &'a SimdFunction<'a>, callees: &'a Interfaces, every_phi: bool) -> Self {
        let mut masks =
            Self { simd, callees, interface: None, phis: FxHashSet::default(), demands: FxHashMap::default() };
        for (id, inst) in simd.insts() {
            let position = match simd.op(id) {
                Some(SimdOp::Unmask) => None,
                Some(_) => Some(0),
                None => masks.callee(inst).map(|callee| callee.param as usize),
            };
            position.into_iter().for_each(|index| masks.demand(id, index, id));
        }
        let phis_of_masks = masks.phis_of_masks();
        masks.demand_result(&phis_of_masks);
        for &phi in phis_of_masks.iter().filter(|_| every_phi) {
            masks.phis.insert(phi);
            masks.demands.extend(simd.incoming(phi).map(|(index, _)| ((phi, index), phi)));
        }
        masks
    }

    pub fn is_mask(&self, value: &Value) -> bool {
        self.origin(value).is_some()
    }

    /// Every use that does not fit the register, in reverse post-order.
    pub fn faults(&self) -> Vec<MaskFault> {
        let writes = |&(id, inst): &(InstId, &Inst)| {
            self.phis.contains(&id)
                || self.simd.op(id).is_some_and(|op| !matches!(op, SimdOp::GetEm | SimdOp::SaveMask))
                || self.callee(inst).is_some_and(|callee| callee.result.is_some())
        };
        let register = Register::new(self.simd, self.simd.insts().filter(writes).map(|(id, _)| (id, Held::From(id))));
        let uses = self.simd.insts().flat_map(|(user, inst)| (0..inst.operands.len()).map(move |index| (user, index)));
        uses.filter_map(|(user, index)| {
            let needs_register = self.demands.contains_key(&(user, index));
            Some(MaskFault { user, index, problem: self.problem(&register, user, index)?, needs_register })
        })
        .collect()
    }

    fn problem(&self, register: &Register, user: InstId, index: usize) -> Option<MaskProblem> {
        let inst = &self.simd.function.insts[user];
        let (value, point) = (&inst.operands[index], self.simd.point_of_use(user, index)?);
        if let Some(&reader) = self.demands.get(&(user, index)) {
            let held = register.before(if reader == user { point } else { self.simd.point(reader) });
            return match self.origin(value) {
                Some(origin) => (origin != held).then_some(MaskProblem::Stale),
                None if !self.simd.is_constant_mask(value, true) => Some(MaskProblem::Foreign),
                None => (held != Held::Initial || self.interface.is_some()).then_some(MaskProblem::Stale),
            };
        }
        let origin = self.origin(value)?;
        let readers = if index == 0 && is_leading_slice(inst) { self.simd.uses(user) } else { &[(user, index)] };
        let can_read = |&(reader, index): &(InstId, usize)| {
            let inst = &self.simd.function.insts[reader];
            is_condition(inst, index) || reader == user && is_message(inst)
        };
        if !readers.iter().all(can_read) {
            return Some(MaskProblem::Forbidden);
        }
        let mut points = readers.iter().map(|&(reader, _)| self.simd.point(reader)).chain([point]);
        points.any(|point| register.before(point) != origin).then_some(MaskProblem::Stale)
    }

    /// What the register holds while this value is current; none if it is no EM value, or a constant.
    fn origin(&self, value: &Value) -> Option<Held> {
        let id = match *value {
            Value::Inst(id) => id,
            Value::Param(index) => return (self.interface.as_ref()?.param == index).then_some(Held::Initial),
            _ => return None,
        };
        let (call, field) =
            extracted(&self.simd.function.insts[id]).map_or((id, None), |(call, field)| (call, Some(field)));
        let gives_mask = match self.simd.op(call) {
            Some(SimdOp::Unmask | SimdOp::Remask) => true,
            Some(op) => flag_field(op).is_some() && field == Some(EM_FIELD),
            None if self.phis.contains(&id) => true,
            None => self.callee(&self.simd.function.insts[call])?.result.as_deref() == Some(field.as_slice()),
        };
        gives_mask.then_some(Held::From(call))
    }

    fn callee(&self, inst: &Inst) -> Option<&'a Interface> {
        self.callees.get(inst.callee()?).filter(|callee| (callee.param as usize) < inst.args().len())
    }

    /// Notes that an operand must be the register, and so must all that reaches it through phis.
    fn demand(&mut self, user: InstId, index: usize, reader: InstId) {
        let simd = self.simd;
        let mut pending = vec![(user, index, reader)];
        while let Some((user, index, reader)) = pending.pop() {
            self.demands.insert((user, index), reader);
            let value = &simd.function.insts[user].operands[index];
            if let Some(phi) = simd.as_phi(value).filter(|&phi| self.phis.insert(phi)) {
                pending.extend(simd.incoming(phi).map(|(index, _)| (phi, index, phi)));
            } else if let (&Value::Param(param), false) = (value, simd.function.is_kernel()) {
                self.interface.get_or_insert(Interface { param, result: None });
            }
        }
    }

    /// The phis that merge EM values with nothing else but the constant that has all channels on.
    fn phis_of_masks(&self) -> FxHashSet<InstId> {
        let simd = self.simd;
        let phi_users = |phi: InstId| simd.uses(phi).iter().filter_map(|&(user, _)| simd.as_phi(&user.into()));
        let has_mask = |&phi: &InstId| simd.incoming(phi).any(|(_, value)| self.is_mask(value));
        let mut pending: Vec<_> = simd.insts().filter_map(|(id, _)| simd.as_phi(&id.into())).filter(has_mask).collect();
        let mut phis = FxHashSet::default();
        while let Some(phi) = pending.pop() {
            if phis.insert(phi) {
                pending.extend(phi_users(phi));
            }
        }
        let fits = |value: &Value| {
            self.is_mask(value)
                || simd.is_constant_mask(value, true)
                || value.as_inst().is_some_and(|id| phis.contains(&id))
        };
        pending.extend(phis.iter().filter(|&&phi| !simd.incoming(phi).all(|(_, value)| fits(value))));
        while let Some(phi) = pending.pop() {
            if !self.phis.contains(&phi) && phis.remove(&phi) {
                pending.extend(phi_users(phi));
            }
        }
        phis
    }

    /// A function that takes the EM gives it back if every return has an EM value in the same place.
    fn demand_result(&mut self, phis_of_masks: &FxHashSet<InstId>) -> Option<()> {
        let (simd, function) = (self.simd, self.simd.function);
        let mask_type = &function.params[self.interface.as_ref()?.param as usize].ty;
        let fields = (0..).zip(simd.module.resolve(&function.result).parts());
        let field = fields.filter(|&(_, ty)| ty == mask_type).last().map(|(field, _)| field);
        let path = if function.result == *mask_type { Vec::new() } else { vec![field?] };
        let mut returned = Vec::new();
        for (ret, _) in simd.insts().filter(|(_, inst)| inst.op == Op::Ret) {
            let (mut user, mut index) = (ret, 0);
            while !path.is_empty() && index == 0 {
                user = function.insts[user].operands[0].as_inst().filter(|&id| simd.uses(id).len() == 1)?;
                let Op::InsertValue(at) = &function.insts[user].op else { return None };
                index = usize::from(at[..] == path);
            }
            let value = &function.insts[user].operands[index];
            let is_mask = self.is_mask(value) || value.as_inst().is_some_and(|id| phis_of_masks.contains(&id));
            returned.push(is_mask.then_some((user, index, ret))?);
        }
        returned.into_iter().for_each(|(user, index, ret)| self.demand(user, index, ret));
        self.interface.as_mut()?.result = Some(path);
        Some(())
    }
}

/// Whether the operand is the condition of a select, or the predicate of a write to a region.
fn is_condition(inst: &Inst, index: usize) -> bool {
    match genx_name(inst) {
        Some(name) => name.starts_with("wrregion") && index + 1 == inst.args().len(),
        None => inst.op == Op::Select && index == 0,
    }
}

fn is_message(inst: &Inst) -> bool {
    genx_name(inst).is_some_and(|name| MESSAGES.iter().any(|part| name.contains(part)))
}

/// Whether the instruction takes the lowest channels of its first operand.
fn is_leading_slice(inst: &Inst) -> bool {
    match (&inst.op, &inst.operands[..]) {
        (Op::ShuffleVector, [_, _, Value::Const(lanes)]) => {
            (0..inst.ty.lanes().unwrap_or(1)).all(|lane| lanes.lane(lane) == Some(Constant::int(32, lane)))
        }
        (Op::Call(_), [_, Value::Const(offset), _]) => {
            genx_name(inst).is_some_and(|name| name.starts_with("rdpredregion")) && offset.as_u64() == Some(0)
        }
        _ => false,
    }
}
