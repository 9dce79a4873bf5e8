//! Withholds the proof where the target has gained a promise that the model can neither show kept nor broken.
//!
//! No replay sees any of this, so such a pair ends as `tested`.

use super::Site;
use super::limits::{ArgumentLimits, Limits};
use crate::Side;
use crate::machine::addresses::UNTRACED;
use crate::machine::{Machine, Scalar};
use crate::term::{Behaviour, TRUE, Term};
use lockstep_ir::{Access, Call, Captured, Inst, SmolStr};

pub(super) fn convention(stated: &Option<SmolStr>) -> Option<&str> {
    stated.as_deref().filter(|&name| name != "ccc")
}

impl<'a> Machine<'_, 'a> {
    pub(in crate::machine) fn withhold_proof_if(&mut self, condition: Term) {
        if self.side == Side::Target && !self.is_replay() {
            self.run.unchecked.extend(self.cause(condition, "a promise that may not be kept"));
        }
    }

    /// Whether a running function makes this promise, and its original does not.
    fn has_gained(&self, promises: impl Fn(&Limits) -> bool) -> bool {
        self.frames.iter().any(|frame| promises(&frame.limits) && !frame.original.as_ref().is_some_and(&promises))
    }

    /// The tags of the parameters that make this promise, where the original's do not.
    fn gained_tags(&self, promises: impl Fn(&ArgumentLimits) -> bool) -> u64 {
        if self.side == Side::Source || self.is_replay() {
            return 0;
        }
        let tags = self.frames.iter().flat_map(|frame| {
            let was_promised = |position| frame.original.as_ref().and_then(|limits| limits.arguments.get(position));
            let each = frame.tags.iter().zip(&frame.limits.arguments).enumerate();
            each.map(move |(position, (&tag, limits))| (tag, limits, was_promised(position)))
        });
        tags.filter(|&(_, now, before)| promises(now) && !before.is_some_and(&promises))
            .fold(0, |all, (tag, ..)| all | tag)
    }

    pub(in crate::machine) fn check_gained_capture(&mut self, pointer: Scalar, happens: Term, how: Captured) {
        let tags = self.gained_tags(|limits| !limits.captured.contains(how));
        self.withhold_proof_if(self.g.and(happens, self.has_tag(pointer.tags, tags)));
    }

    pub(super) fn check_gained_return(&mut self, pointer: Scalar) {
        self.withhold_proof_if(self.has_tag(pointer.tags, self.gained_tags(|limits| !limits.returned.is_all())));
    }

    fn has_escaped_without(&self, access: Access) -> bool {
        self.gained_tags(|limits| !limits.access.contains(access)) & self.escapes.tags != 0
    }

    /// A pointer of unknown origin may be based on any parameter that has escaped.
    pub(super) fn check_gained_access(&mut self, pointer: Scalar, mask: Term, access: Access) {
        if self.escapes.tags != 0 && self.has_escaped_without(access) {
            self.withhold_proof_if(self.g.and(mask, self.has_tag(pointer.tags, UNTRACED)));
        }
    }

    /// For a barrier, an ordered atomic or an allocation, which count as writes.
    pub(in crate::machine) fn check_gained_purity(&mut self, synchronizes: bool) {
        let forbids = |limits: &Limits| !limits.memory.any().contains(Access::WRITE);
        let is_broken = self.has_gained(forbids) || synchronizes && self.has_gained(|limits| !limits.may_synchronize);
        let may_alias = synchronizes && self.frames.iter().any(|frame| frame.gained_exclusion);
        self.withhold_proof_if(self.g.bool(is_broken || may_alias));
    }

    /// A volatile access reaches memory that nothing else can, and a store need not return.
    pub(in crate::machine) fn check_gains_at_device(&mut self, is_store: bool) {
        let is_broken = self.has_gained(|limits| !limits.memory.inaccessible.is_all())
            || is_store && self.has_gained(|limits| !limits.may_hang);
        self.withhold_proof_if(self.g.bool(is_broken));
    }

    /// Before an unknown function is called.
    pub(super) fn check_gains_at_call(&mut self, site: &Site<'a, '_>, truth: &Limits, claimed: &Limits) {
        if self.side == Side::Source || self.is_replay() {
            return;
        }
        let has_result = self.kinds(&site.inst.ty).is_ok_and(|kinds| !kinds.is_empty());
        for (position, arg) in site.args[self.lane].iter().enumerate() {
            let (real, stated) = (truth.arguments[position], claimed.arguments[position]);
            let mut how =
                if truth.allows(Behaviour::CapturesArgument, position) { real.captured } else { Captured::empty() };
            let is_understated = !stated.captured.is_empty() && !stated.captured.contains(how);
            let is_returned = has_result && !stated.returned.contains(real.returned);
            self.withhold_proof_if(self.g.bool(is_understated || is_returned));
            how |= if has_result { real.returned } else { Captured::empty() };
            for &scalar in arg.value.iter().filter(|_| !how.is_empty()) {
                self.check_gained_capture(scalar, TRUE, how);
            }
        }
        let touches_memory = !(truth.memory.arguments | truth.memory.other).is_empty();
        let may_reach = |access: Access| truth.memory.other.contains(access) && self.has_escaped_without(access);
        let is_unchecked = may_reach(Access::READ)
            || may_reach(Access::WRITE)
            || touches_memory && self.frames.iter().any(|frame| frame.gained_exclusion)
            || truth.may_be_undefined && !claimed.may_be_undefined
            || self.has_gained_at(site, truth, touches_memory);
        self.withhold_proof_if(self.g.bool(is_unchecked));
    }

    /// Whether the call or its callee's declaration says something that none in the source does.
    fn has_gained_at(&self, site: &Site<'a, '_>, truth: &Limits, touches_memory: bool) -> bool {
        let is_new = |says: &dyn Fn(&Inst, &Call) -> bool| {
            says(site.inst, site.call)
                && !self
                    .scene
                    .source_calls(site.inst.callee())
                    .any(|inst| inst.call().is_some_and(|call| says(inst, call)))
        };
        let declaration = self.module.callee(site.inst);
        let original = site.inst.callee().and_then(|name| self.scene.declarations(name).next());
        let is_new_on_argument = |word: &str| {
            (0..site.call.arg_attrs.len()).any(|position| {
                let [declares, declared] = [declaration, original].map(|function| {
                    function
                        .and_then(|function| function.params.get(position))
                        .is_some_and(|param| param.attrs.has(word))
                });
                let is_stated =
                    |_: &Inst, call: &Call| call.arg_attrs.get(position).is_some_and(|attrs| attrs.has(word));
                !declared && (declares || is_new(&is_stated))
            })
        };
        let own_convention = convention(&site.call.calling_convention);
        is_new_on_argument("returned")
            || declaration.is_none()
                && is_new(&|_, call| {
                    call.signature.matches(&site.call.signature)
                        && convention(&call.calling_convention) == own_convention
                })
            || touches_memory && is_new_on_argument("noalias")
            || touches_memory
                && is_new(&|inst, _| inst.attachment("noalias").or(inst.attachment("alias.scope")).is_some())
            || self.has_shared(&self.own_objects())
                && !truth.memory.other.is_empty()
                && is_new(&|inst, _| self.is_tail_call(Some(inst)))
            || declaration.is_some_and(|callee| convention(&callee.calling_convention) != own_convention)
                && is_new(&|_, call| convention(&call.calling_convention) == own_convention)
    }
}
