//! Calls of functions whose bodies are unknown.
//!
//! Each such call has an identity, and all that it returns and does is an input that depends on that. A call with
//! effects is an *event*, identified by its place in the lane's order of events; the two sides must make the same
//! events. Any other is a *query*, identified by what it is given.

use super::Site;
use super::effects::Request;
use super::limits::Limits;
use crate::Side;
use crate::machine::memory::block::Block;
use crate::machine::{Input, Kind, Lowered, Machine, Scalar, Value};
use crate::scene::{is_convergent, is_stock_intrinsic};
use crate::term::{Behaviour, FALSE, TRUE};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{self as ir, Access, Attr, Attrs, Inst, MemoryEffects, SmolStr};

/// The name of every indirect call.
pub(super) const INDIRECT: &str = "a function pointer";

/// The doubt about a callee whose meaning a compiler knows and the model does not.
pub const OPAQUE_CALLEE: &str = "the meaning of";

/// The most bytes of a `byval` argument that an unknown function is given.
const LARGEST_COPIED: u64 = 4096;

impl<'a> Machine<'_, 'a> {
    pub(in crate::machine) fn call_unknown(&mut self, site: &Site<'a, '_>) -> Lowered<Vec<Value>> {
        let (inst, arity) = (site.inst, site.inst.args().len());
        let name = self.callee_name(inst)?;
        let declaration = self.module.callee(inst);
        let sets = |position: usize| {
            [
                Some(&site.call.arg_attrs[position]),
                declaration.and_then(|callee| Some(&callee.params.get(position)?.attrs)),
            ]
        };
        let attrs = |position: usize| sets(position).into_iter().flatten();
        if (0..arity).flat_map(attrs).flat_map(Attrs::iter).any(|attr| matches!(attr, Attr::Initializes(_))) {
            return self.unsupported("`initializes` on an unknown function");
        }
        let allocates =
            |attrs: &Attrs| attrs.iter().any(|attr| matches!(attr, Attr::Other(word, _) if word.starts_with("alloc")));
        let result_attrs =
            || [&site.call.result_attrs].into_iter().chain(declaration.map(|callee| &callee.result_attrs));
        if result_attrs().any(|attrs| attrs.has("noalias"))
            || allocates(&site.call.attrs)
            || declaration.is_some_and(|callee| allocates(&callee.attrs))
        {
            return self.unsupported(format!("the allocator @{name}"));
        } else if self.module.call_has(inst, "returns_twice") {
            return self.unsupported("a function that returns twice");
        }
        let (truth, claimed) =
            (self.true_limits(inst), Limits::of(declaration, Some(site.call), arity).without_implications());
        let doubt = self.doubt_about(inst, &name, &truth, &claimed);
        let mut inputs = vec![Vec::new(); self.threads.len()];
        for lane in self.active_lanes() {
            self.lane = lane;
            if let Some(cause) = doubt.and_then(|reason| self.cause(TRUE, reason)) {
                self.run.doubts.push(crate::machine::Cause { callee: Some(self.scene.number_of(&name)), ..cause });
            }
            for (position, arg) in site.args[lane].iter().enumerate() {
                let limits = truth.arguments[position];
                let is_forgotten = (limits.captured | limits.returned).is_empty();
                let (kinds, value) = match attrs(position).find_map(|attrs| attrs.type_of("byval")) {
                    Some(ty) => {
                        let align = attrs(position).filter_map(Attrs::align).max();
                        self.copied_bytes(inst, arg, ty, align, truth.allows(Behaviour::ReadsArgument, position))?
                    }
                    None => (self.kinds(&arg.ty)?, arg.value.clone()),
                };
                let is_copied = kinds.len() != arg.value.len() || value != arg.value;
                let position = (!is_copied).then_some(position);
                inputs[lane].extend(kinds.into_iter().zip(value).map(|(kind, scalar)| Input {
                    kind,
                    scalar,
                    position,
                    is_forgotten,
                }));
            }
            inputs[lane].extend(self.function_pointer(site)?);
        }
        let groups = is_convergent(self.module, inst).then(|| self.groups(site, None));
        let result_kinds = self.kinds(&inst.ty)?;
        let is_query = truth.is_query()
            && !matches!(inst.operands.last(), Some(ir::Value::Asm(asm)) if asm.keywords.iter().any(|word| word == "sideeffect"));
        let returned = (0..arity).find(|&position| attrs(position).any(|attrs| attrs.has("returned")));
        self.for_each_lane(site, |machine, args| {
            let (g, lane) = (machine.g, machine.lane);
            let mut request = Request::new(name.clone(), inputs[lane].clone(), &truth);
            (request.claimed, request.is_query, request.is_tail) =
                (Some(&claimed), is_query, machine.is_tail_call(Some(inst)));
            if let Some(group) = groups.as_ref().map(|groups| groups.of(lane)) {
                request.group = machine.lane_bits(group);
                // An event's other lanes are compared through their own events.
                for (other, &is_member) in group.iter().enumerate().filter(|&(other, _)| is_query && other != lane) {
                    request.inputs.extend(inputs[lane].iter().enumerate().map(|(index, own)| {
                        let absent = machine.zero(own.kind);
                        let scalar = inputs[other]
                            .get(index)
                            .map_or(absent, |input| Scalar::select(g, is_member, input.scalar, absent));
                        Input { scalar, position: None, ..*own }
                    }));
                }
            }
            if machine.side == Side::Source && !truth.memory.other.is_empty() {
                let is_kept_away = machine.knows_forbidden_object(request.is_tail);
                machine.doubt_if(g.bool(is_kept_away), "a `tail` call after its caller's stack has escaped");
            }
            machine.check_gains_at_call(site, &truth, &claimed);
            let result = machine.perform(request, &result_kinds)?;
            Ok(returned
                .map(|position| args[position].value.clone())
                .filter(|value| value.len() == result.len())
                .unwrap_or(result))
        })
    }

    fn callee_name(&self, inst: &Inst) -> Lowered<SmolStr> {
        match (inst.callee(), inst.operands.last()) {
            (Some(name), _) if self.module.callee(inst).is_none() => {
                self.unsupported(format!("a call of @{name}, which is no function"))
            }
            (Some(name), _) => {
                // Metadata operands, such as a rounding mode, are no values, so they count as part of the name.
                let operands = inst
                    .args()
                    .iter()
                    .filter_map(|arg| if let ir::Value::Metadata(operand) = arg { Some(&**operand) } else { None });
                let parts = operands.flat_map(|operand| {
                    self.module.node(operand).map_or(std::slice::from_ref(operand), |node| &node.operands)
                });
                let words = parts.filter_map(|part| {
                    if let ir::Metadata::String(word) = part { Some([" ", word.as_str()]) } else { None }
                });
                Ok([name.as_str()].into_iter().chain(words.flatten()).collect())
            }
            (None, Some(ir::Value::Asm(asm))) => {
                let keywords: String = asm.keywords.iter().flat_map(|word| [word.as_str(), " "]).collect();
                Ok(format!("asm {keywords}\"{}\", \"{}\"", asm.template.as_str(), asm.constraints.as_str()).into())
            }
            (None, _) => Ok(INDIRECT.into()),
        }
    }

    /// What the callee may really do: all that the source's declaration and any one of its calls allow.
    fn true_limits(&self, inst: &'a Inst) -> Limits {
        let arity = inst.args().len();
        let declarations = || inst.callee().into_iter().flat_map(|name| self.scene.declarations(name));
        let is_alike = |call: &&Inst| {
            inst.callee().is_some()
                || call.operands.last().filter(|callee| matches!(callee, ir::Value::Asm(_)))
                    == inst.operands.last().filter(|callee| matches!(callee, ir::Value::Asm(_)))
        };
        let calls = self
            .scene
            .source_calls(inst.callee())
            .filter(is_alike)
            .map(|call| Limits::of(declarations(), call.call(), arity).with_implications());
        let mut limits =
            calls.reduce(Limits::union).unwrap_or_else(|| Limits::of(declarations(), None, arity).with_implications());
        if let Some(ir::Value::Asm(asm)) = inst.operands.last() {
            limits.may_unwind &= asm.keywords.iter().any(|word| word == "unwind");
        }
        let takes_pointer = |ty: &ir::Type| self.holds_pointer(ty);
        if inst.call().is_some_and(|call| !call.signature.variadic && !call.signature.params.iter().any(takes_pointer))
        {
            limits.memory.arguments = Access::empty();
            limits = limits.with_implications();
        }
        if let Some(intrinsic) = inst.intrinsic() {
            let none = MemoryEffects::everywhere(Access::empty());
            let own_state = if intrinsic == Intrinsic::SideEffect || intrinsic == Intrinsic::DebugTrap {
                Access::all()
            } else {
                Access::WRITE
            };
            limits.memory = limits.memory.intersection(if intrinsic.is_pure() {
                none
            } else {
                MemoryEffects { inaccessible: own_state, ..none }
            });
            limits.may_return &= !matches!(intrinsic, Intrinsic::Trap | Intrinsic::UbsanTrap);
            limits.may_hang &= !limits.may_return || intrinsic == Intrinsic::DebugTrap;
            (limits.may_unwind, limits.may_free, limits.may_synchronize, limits.may_be_undefined) =
                (false, false, false, false);
        }
        limits
    }

    fn holds_pointer(&self, ty: &ir::Type) -> bool {
        self.kinds(ty).is_ok_and(|kinds| kinds.iter().any(|kind| matches!(kind, Kind::Pointer(_))))
    }

    /// Why a compiler may know more of this call than the model does.
    fn doubt_about(&self, inst: &Inst, name: &str, truth: &Limits, claimed: &Limits) -> Option<&'static str> {
        let is_called_by =
            |side| self.scene.program(side).reach.calls.iter().any(|call| call.callee() == inst.callee());
        let is_one_sided = !(is_called_by(Side::Source) && is_called_by(Side::Target));
        let is_opaque = match inst.intrinsic() {
            Some(intrinsic) => intrinsic.is_pure(),
            // Stock LLVM treats Intel's intrinsics as any other function; a vendor's pass that lowers one does not.
            None if name.starts_with("llvm.") && !is_stock_intrinsic(name) => is_one_sided,
            None => {
                name.starts_with("llvm.") || is_one_sided && self.scene.target.is_amdgpu() && name.starts_with("_Z")
            }
        };
        // LLVM's analyses disagree on whether `argmem` covers what a vector or a struct points to.
        let wraps_pointer = |ty: &ir::Type| !matches!(ty, ir::Type::Ptr(..)) && self.holds_pointer(ty);
        if is_opaque {
            Some(OPAQUE_CALLEE)
        } else if !truth.memory.other.contains(truth.memory.arguments)
            && inst.call().is_some_and(|call| call.signature.params.iter().any(wraps_pointer))
        {
            Some("pointers inside an argument of")
        } else {
            (self.side == Side::Source && claimed.is_query() && !truth.is_query())
                .then_some("calls with different effects of")
        }
    }

    fn copied_bytes(
        &mut self,
        inst: &'a Inst,
        arg: &crate::machine::operations::Operand,
        ty: &ir::Type,
        align: Option<u64>,
        is_read: bool,
    ) -> Lowered<(crate::machine::Kinds, Value)> {
        let size = self.size_of(ty)?;
        if size > LARGEST_COPIED {
            return self.unsupported(format!("a `byval` argument of more than {LARGEST_COPIED} bytes"));
        }
        let copy = self.copy_argument(inst, arg.ty.address_space().unwrap_or(0), arg.value[0], ty, align, is_read)?;
        // No witness rests on bytes that the callee may not read.
        let bytes = self.read_bytes(copy, if is_read || !self.is_replay() { size as u32 } else { 0 }, 1);
        bytes.iter().for_each(|&byte| self.capture_indirectly(byte));
        Ok((std::iter::repeat_n(Kind::Int(8), bytes.len()).collect(), self.redrawn(bytes)))
    }

    /// The callee of an indirect call, as one more input.
    fn function_pointer(&mut self, site: &Site<'a, '_>) -> Lowered<Option<Input>> {
        let g = self.g;
        let Some(callee) = site
            .inst
            .operands
            .last()
            .filter(|callee| callee.as_global().is_none() && !matches!(callee, ir::Value::Asm(_)))
        else {
            return Ok(None);
        };
        let space = site.frame.function.type_of(callee).address_space().unwrap_or(0);
        let pointer = self.used(site.frame, callee)?[0];
        let pointer = self.well_defined(pointer, "a call of poison or undef");
        let is_null = if self.is_null_valid(space) { FALSE } else { g.is_zero(pointer.bits) };
        self.undefined_if(is_null, "a call of null");
        let memory = &self.stage.memory;
        let is_named =
            memory.for_block(pointer.block, |leaf| g.bool(matches!(memory.known(leaf), Some(Block::Global(_)))));
        self.doubt_if(is_named, "an indirect call of a known function");
        Ok(Some(Input { kind: Kind::Pointer(space), scalar: pointer, position: None, is_forgotten: false }))
    }
}
