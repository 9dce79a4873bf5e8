//! Promises that accesses do not overlap: `noalias` parameters, alias scopes, `!tbaa` and `!invariant.load`.
//!
//! Each is a rule about pairs of accesses of which one writes, and breaking it is UB.

use super::Access;
use super::tbaa::Tag;
use crate::Side;
use crate::machine::addresses::UNTRACED;
use crate::machine::{Lowered, Machine};
use crate::term::{FALSE, TRUE, Term};
use lockstep_ir::{Inst, MdNode, Metadata, Module, Value};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct AccessLog<'a> {
    /// A lane's earlier accesses, grouped by what they promise.
    groups: Vec<(usize, Promise<'a>, Vec<Access>)>,
    /// Each `noalias.scope.decl` that runs starts a new instance of its scope.
    instances: FxHashMap<(usize, Identity<'a>), u32>,
    declarations: u32,
}

#[derive(Clone, PartialEq)]
struct Promise<'a> {
    tbaa: Option<Tag<'a>>,
    scopes: Vec<Scope<'a>>,
    excluded_scopes: Vec<Scope<'a>>,
    is_invariant: bool,
    /// The tags of the `noalias` parameters of the functions that are running, and the pointer's own tags.
    exclusive_tags: u64,
    tags: Term,
    is_write: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Scope<'a> {
    id: Identity<'a>,
    domain: Option<Identity<'a>>,
    instance: u32,
}

/// Equal nodes are one node, unless they are `distinct`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity<'a>(&'a MdNode, Option<*const MdNode>);

fn identity<'a>(module: &'a Module, metadata: &'a Metadata) -> Option<Identity<'a>> {
    module.node(metadata).map(|node| Identity(node, node.distinct.then_some(node)))
}

fn listed<'a>(module: &'a Module, list: Option<&'a Metadata>) -> impl Iterator<Item = Identity<'a>> + 'a {
    let scopes = list.and_then(|list| module.node(list)).into_iter().flat_map(|node| &node.operands);
    scopes.filter_map(|scope| identity(module, scope))
}

impl Promise<'_> {
    /// Whether, in some domain, the other access excludes every scope of this one.
    fn is_excluded_by(&self, other: &Self) -> bool {
        let in_domain = |domain| self.scopes.iter().filter(move |scope| scope.domain == domain);
        self.scopes.iter().any(|scope| in_domain(scope.domain).all(|scope| other.excluded_scopes.contains(scope)))
    }
}

impl<'a> Machine<'_, 'a> {
    pub(in crate::machine) fn declare_scopes(&mut self, list: &'a Value) {
        let list = if let Value::Metadata(list) = list { Some(&**list) } else { None };
        self.accesses.declarations += 1;
        for scope in listed(self.module, list) {
            self.accesses.instances.insert((self.lane, scope), self.accesses.declarations);
        }
    }

    fn scopes(&self, list: Option<&'a Metadata>) -> Vec<Scope<'a>> {
        let scope = |id: Identity<'a>| {
            let domain = id.0.operands.get(1).and_then(|domain| identity(self.module, domain));
            // A scope that is never declared lasts for one invocation of its function.
            let invocation = self.frames.last().map_or(0, |promises| !promises.invocation);
            Scope { id, domain, instance: self.accesses.instances.get(&(self.lane, id)).copied().unwrap_or(invocation) }
        };
        listed(self.module, list).map(scope).collect()
    }

    fn tag(&self, metadata: &'a Metadata) -> Lowered<Tag<'a>> {
        Tag::read(self.module, metadata).map_or_else(|| self.unsupported("this form of !tbaa"), Ok)
    }

    pub(super) fn check_aliasing(&mut self, inst: &'a Inst, access: Access, mask: Term) -> Lowered<()> {
        let g = self.g;
        let tbaa = inst.attachment("tbaa").map(|tag| self.tag(tag)).transpose()?;
        let exclusive_tags = self.frames.iter().fold(0, |all, promises| all | promises.exclusive_tags);
        let promise = Promise {
            tbaa,
            scopes: self.scopes(inst.attachment("alias.scope")),
            excluded_scopes: self.scopes(inst.attachment("noalias")),
            is_invariant: !access.is_write
                && (inst.attachment("invariant.load").is_some() || tbaa.is_some_and(|tag| tag.is_constant)),
            exclusive_tags,
            tags: if exclusive_tags == 0 { crate::term::ZERO_64 } else { access.pointer.tags },
            is_write: access.is_write,
        };
        let fields = inst.attachment("tbaa.struct").and_then(|fields| self.module.node(fields));
        for field in fields.into_iter().flat_map(|fields| fields.operands.as_chunks::<3>().0) {
            let (offset, size) = (field[0].as_u64().unwrap_or(0), field[1].as_u64().unwrap_or(0));
            let pointer = access.pointer.with_bits(g.add_int(access.pointer.bits, offset));
            self.check_pairs(
                Promise { tbaa: Some(self.tag(&field[2])?), ..promise.clone() },
                Access { pointer, size: g.int(64, size), ..access },
                mask,
            );
        }
        self.check_pairs(promise, access, mask);
        Ok(())
    }

    fn check_pairs(&mut self, promise: Promise<'a>, access: Access, mask: Term) {
        let g = self.g;
        let on_stack = self.stage.memory.is_stack(access.pointer.block);
        let mut conflicts = Vec::new();
        let own_groups = self.accesses.groups.iter().filter(|group| group.0 == self.lane);
        for (_, earlier, accesses) in own_groups.filter(|group| group.1.is_write || promise.is_write) {
            let by_metadata = self.metadata_forbids_overlap(earlier, &promise, on_stack);
            let must_not_overlap = if by_metadata { TRUE } else { self.parameters_forbid_overlap(earlier, &promise) };
            // LLVM speculates loads with no regard for the `noalias` parameters that it was given.
            let may_be_speculated = !(by_metadata || earlier.is_write && promise.is_write);
            if must_not_overlap != FALSE {
                let overlaps =
                    accesses.iter().map(|other| (other, access.overlaps(g, other))).filter(|pair| pair.1 != FALSE);
                conflicts.extend(overlaps.map(|(other, overlaps)| {
                    (g.all([must_not_overlap, overlaps, other.condition, mask]), may_be_speculated)
                }));
            }
        }
        let keeps_exclusions = self.side == Side::Target && self.frames.iter().all(|frame| frame.keeps_exclusions);
        for (conflict, may_be_speculated) in conflicts {
            if may_be_speculated && keeps_exclusions {
                self.doubt_if(conflict, "a new load of what a `noalias` parameter writes");
            }
            self.undefined_if(conflict, "an overlap of accesses that promise not to alias");
        }
        let groups = &mut self.accesses.groups;
        match groups.iter_mut().find(|group| group.0 == access.lane && group.1 == promise) {
            Some((.., accesses)) => {
                let is_repeat = |other: &Access| {
                    (other.pointer, other.size, other.condition) == (access.pointer, access.size, access.condition)
                };
                if !accesses.iter().rev().take(32).any(is_repeat) {
                    accesses.push(access);
                }
            }
            None => groups.push((access.lane, promise, vec![access])),
        }
    }

    fn metadata_forbids_overlap(&self, a: &Promise<'a>, b: &Promise<'a>, on_stack: bool) -> bool {
        let by_type = a.tbaa.zip(b.tbaa).is_some_and(|(a, b)| a != b && !a.may_alias(b, self.module));
        by_type || (a.is_invariant || b.is_invariant) && !on_stack || a.is_excluded_by(b) || b.is_excluded_by(a)
    }

    fn parameters_forbid_overlap(&self, a: &Promise<'a>, b: &Promise<'a>) -> Term {
        let g = self.g;
        match a.exclusive_tags & b.exclusive_tags {
            0 => FALSE,
            exclusive => {
                // Once a pointer has escaped, one of unknown origin may be based on it.
                let untraced =
                    if self.escapes.tags != 0 { self.has_tag(g.or(a.tags, b.tags), UNTRACED) } else { FALSE };
                g.and_not(self.has_tag(g.xor(a.tags, b.tags), exclusive), untraced)
            }
        }
    }
}
