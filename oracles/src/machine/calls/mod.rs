//! Calls: to intrinsics, to lane operations, to definitions, which are followed, and to unknown functions.

mod attributes;
mod effects;
mod gains;
mod library;
mod limits;
mod promises;
mod queries;
mod unknown;

pub(super) use promises::{Capture, Promises};
pub(super) use queries::Query;
pub use unknown::OPAQUE_CALLEE;

use self::gains::convention;
use super::control::Frame;
use super::operations::{Operand, Operands};
use super::{Lowered, Machine, Stop, Value};
use crate::scene::{followed_callee, is_library_function};
use crate::term::{TRUE, Term};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::lane_ops::LaneCall;
use lockstep_ir::{Attrs, Call, Function, Inst, InstId, Name};

/// How deep a replay follows recursion.
const DEEPEST_REPLAYED_RECURSION: usize = 64;

/// A call that the active lanes are about to make.
pub(super) struct Site<'a, 'f> {
    pub frame: &'f Frame<'a>,
    pub id: InstId,
    pub inst: &'a Inst,
    pub call: &'a Call,
    /// By lane; empty for a lane that is not active.
    pub args: Vec<Operands>,
    /// By lane, if the call has a convergence token.
    pub tokens: Vec<Term>,
}

impl<'a> Machine<'_, 'a> {
    /// Makes the call with every active lane, and gives the result of each.
    pub(super) fn call(&mut self, frame: &Frame<'a>, id: InstId, call: &'a Call) -> Lowered<Vec<Value>> {
        let inst = &frame.function.insts[id];
        let intrinsic = inst.intrinsic();
        if intrinsic.is_some_and(Intrinsic::is_debug_info) {
            return Ok(vec![Value::new(); self.threads.len()]);
        }
        self.check_attachments(inst)?;
        let followed = followed_callee(self.module, inst);
        let lane_call = inst
            .callee()
            .filter(|_| followed.is_none() && intrinsic.is_none())
            .and_then(|name| LaneCall::from_name(name.as_str()));
        let lane_call = lane_call.filter(|row| row.arity == inst.args().len());
        let library = inst
            .callee()
            .map(Name::as_str)
            .filter(|name| is_library_function(name) && !self.module.call_has(inst, "nobuiltin"));
        // A known operation means the same however it is declared, and a definition applies its own attributes.
        let declaration = self
            .module
            .callee(inst)
            .filter(|_| intrinsic.is_none() && lane_call.is_none() && followed.is_none() && library.is_none());
        if self.module.callee(inst).is_some_and(|callee| !callee.signature().matches(&call.signature)) {
            return self.unsupported("a call whose type is not its callee's");
        }
        let site = self.prepare(frame, id, call, declaration)?;
        let mut results = match (intrinsic, lane_call, followed) {
            (Some(intrinsic), ..) => self.call_intrinsic(&site, intrinsic)?,
            (_, Some(row), _) => self.lane_call(&site, row)?,
            (_, _, Some(callee)) => self.call_definition(&site, callee)?,
            _ if let Some(name) = library => self.call_library(&site, name)?,
            _ => self.call_unknown(&site)?,
        };
        self.line = inst.line;
        let kinds = self.kinds(&inst.ty)?;
        // LLVM also reads a definition's `noundef` as a promise about what the call's own attributes make of the result.
        let promiser = declaration.or(followed.filter(|_| self.reads_strictly()));
        let attrs: Vec<&Attrs> =
            [&call.result_attrs].into_iter().chain(promiser.map(|callee| &callee.result_attrs)).collect();
        for lane in self.active_lanes() {
            self.lane = lane;
            let mut result = std::mem::take(&mut results[lane]);
            if result.len() != kinds.len()
                || result.iter().zip(&kinds).any(|(scalar, kind)| self.g.width(scalar.bits) != kind.width())
            {
                return self.unsupported("a call of a known operation with an unusual type");
            } else if intrinsic
                .is_none_or(|intrinsic| matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedGather))
            {
                result = self.apply_fast_math(inst.flags, &inst.ty, result)?;
            }
            let result = self.apply_value_metadata(inst, result)?;
            results[lane] = self.apply_attributes(&attrs, &kinds, result)?;
            if call.attrs.has("noreturn") {
                self.undefined_if(TRUE, "a return from a `noreturn` call");
            }
        }
        Ok(results)
    }

    fn prepare<'f>(
        &mut self,
        frame: &'f Frame<'a>,
        id: InstId,
        call: &'a Call,
        declaration: Option<&'a Function>,
    ) -> Lowered<Site<'a, 'f>> {
        let inst = &frame.function.insts[id];
        let mut site = Site {
            frame,
            id,
            inst,
            call,
            args: self.threads.iter().map(|_| Operands::new()).collect(),
            tokens: Vec::new(),
        };
        for (tag, operands) in inst.bundles() {
            match (tag.as_str(), operands) {
                ("convergencectrl", [token]) => {
                    site.tokens = vec![self.g.zero(32); self.threads.len()];
                    for lane in self.active_lanes() {
                        self.lane = lane;
                        site.tokens[lane] = self.held(frame, token)?[0].bits;
                    }
                }
                _ if inst.intrinsic() == Some(Intrinsic::Assume) => {}
                (tag, _) => return self.unsupported(format!("the operand bundle \"{tag}\"")),
            }
        }
        for lane in self.active_lanes() {
            self.lane = lane;
            for (position, arg) in inst.args().iter().enumerate() {
                let ty = frame.function.type_of(arg);
                let mut value = self.used(frame, arg)?;
                let declared = declaration.and_then(|callee| callee.params.get(position)).map(|param| &param.attrs);
                let attrs: Vec<&Attrs> =
                    [&call.arg_attrs[position]].into_iter().chain(declared).filter(|attrs| !attrs.is_empty()).collect();
                if !attrs.is_empty() {
                    value = self.apply_attributes(&attrs, &self.kinds(&ty)?, value)?;
                }
                site.args[lane].push(Operand { ty, value });
            }
        }
        Ok(site)
    }

    /// Applies a function of one lane's arguments to each active lane.
    pub(super) fn for_each_lane(
        &mut self,
        site: &Site,
        mut apply: impl FnMut(&mut Self, &[Operand]) -> Lowered<Value>,
    ) -> Lowered<Vec<Value>> {
        let mut results = vec![Value::new(); self.threads.len()];
        for lane in self.active_lanes() {
            self.lane = lane;
            results[lane] = apply(self, &site.args[lane])?;
        }
        Ok(results)
    }

    fn call_intrinsic(&mut self, site: &Site<'a, '_>, intrinsic: Intrinsic) -> Lowered<Vec<Value>> {
        use Intrinsic::*;
        if intrinsic.is_convergence_control() {
            return self.make_token(site, intrinsic);
        } else if matches!(intrinsic, Trap | DebugTrap | UbsanTrap | SideEffect) {
            return self.call_unknown(site);
        }
        match self.for_each_lane(site, |machine, args| machine.intrinsic(site.frame, intrinsic, site.inst, args)) {
            Err(Stop::Unsupported(_)) if intrinsic.is_pure() => self.call_unknown(site),
            results => results,
        }
    }

    fn call_definition(&mut self, site: &Site<'a, '_>, callee: &'a Function) -> Lowered<Vec<Value>> {
        let depth = self.frames.iter().filter(|promises| promises.function.name == callee.name).count();
        let deepest = if self.is_replay() { DEEPEST_REPLAYED_RECURSION } else { self.stage.settings.unroll as usize };
        let is_too_deep = depth > deepest || depth > 0 && self.steps > self.stage.settings.most_steps;
        if callee.variadic {
            return self.unsupported("a call of a variadic definition");
        } else if depth > 0 && self.stage.settings.abstracts_loops {
            return Err(Stop::TooLarge);
        }
        let mut arguments = vec![Vec::new(); self.threads.len()];
        for lane in self.active_lanes() {
            self.lane = lane;
            self.undefined_if(
                self.g.bool(convention(&site.call.calling_convention) != convention(&callee.calling_convention)),
                "a call with the wrong convention",
            );
            self.undefined_if(
                self.g.bool(depth > 0 && callee.attrs.has("norecurse")),
                "recursion in a `norecurse` function",
            );
            if is_too_deep {
                self.exceed_bound();
            }
            arguments[lane] = site.args[lane].iter().map(|arg| arg.value.clone()).collect();
        }
        if self.active_lanes().is_empty() {
            return Ok(vec![Value::new(); self.threads.len()]);
        }
        self.invoke(callee, Some(site.inst), arguments, &site.tokens)
    }

    /// Runs a definition under its attributes and those of the call, if there is one.
    pub(super) fn invoke(
        &mut self,
        function: &'a Function,
        inst: Option<&'a Inst>,
        mut arguments: Vec<Vec<Value>>,
        tokens: &[Term],
    ) -> Lowered<Vec<Value>> {
        let callers_objects = self.stage.memory.stack.len();
        let promises = self.promises(function, inst, tokens)?;
        for lane in self.active_lanes() {
            self.lane = lane;
            for (position, (param, argument)) in function.params.iter().zip(&mut arguments[lane]).enumerate() {
                let attrs =
                    [&param.attrs].into_iter().chain(inst.and_then(Inst::call).map(|call| &call.arg_attrs[position]));
                let copied = attrs.clone().find_map(|attrs| attrs.type_of("byval"));
                self.withhold_proof_if(
                    self.g.bool(copied.is_some() && attrs.clone().any(|attrs| attrs.type_of("byval").is_none())),
                );
                if let (Some(inst), Some(ty)) = (inst, copied) {
                    let align = attrs.filter_map(Attrs::align).max();
                    let (space, is_read) = (param.ty.address_space().unwrap_or(0), promises.may_read(position));
                    argument[0] = self.copy_argument(inst, space, argument[0], ty, align, is_read)?;
                }
                *argument =
                    self.apply_attributes(&[&param.attrs], &self.kinds(&param.ty)?, std::mem::take(argument))?;
                argument.iter_mut().for_each(|scalar| *scalar = self.with_tags(*scalar, promises.tags[position]));
            }
        }
        self.withhold_proof_if(self.g.bool(inst.is_none() && self.scene.has_gained_hint));
        self.start_frame(promises, &arguments);
        let mut results = self.run_body(function, arguments.clone())?;
        self.release_objects(callers_objects);
        self.line = function.line;
        let kinds = self.kinds(&function.result)?;
        for lane in self.active_lanes() {
            self.lane = lane;
            results[lane] =
                self.apply_attributes(&[&function.result_attrs], &kinds, std::mem::take(&mut results[lane]))?;
            self.check_promised_return(&arguments[lane], &results[lane]);
        }
        self.frames.pop();
        Ok(results)
    }
}
