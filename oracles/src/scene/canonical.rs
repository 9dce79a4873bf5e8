//! Decides whether anything that a function's behaviour depends on differs between two modules.

use crate::Subject;
use lockstep_ir::{
    Attachment, Attrs, BlockId, Call, Constant, Function, Inst, InstId, MdId, Metadata, Module, Name, Op, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Ignores local names, the numbering of metadata and debug information.
pub fn is_unchanged(source: Subject, target: Subject) -> bool {
    let (left, right) = (source.module, target.module);
    let mut comparison = Comparison {
        left,
        right,
        seen: FxHashSet::default(),
        symbols: Vec::new(),
        types: FxHashSet::default(),
        nodes: FxHashMap::default(),
        paired: FxHashSet::default(),
    };
    let layouts_agree =
        left.data_layout == right.data_layout || left.data_layout.is_none() || right.data_layout.is_none();
    if !layouts_agree || !comparison.functions(source.function, target.function) {
        return false;
    }
    while let Some(name) = comparison.symbols.pop() {
        if !comparison.symbol(name) {
            return false;
        }
    }
    true
}

struct Comparison<'a> {
    left: &'a Module,
    right: &'a Module,
    seen: FxHashSet<&'a Name>,
    symbols: Vec<&'a Name>,
    types: FxHashSet<&'a Name>,
    /// Nodes must pair up one to one, since scopes are told apart by identity alone.
    nodes: FxHashMap<MdId, MdId>,
    paired: FxHashSet<MdId>,
}

/// Positions in printed order, which stand in for ids.
struct Numbering {
    insts: FxHashMap<InstId, usize>,
    blocks: FxHashMap<BlockId, usize>,
}

impl Numbering {
    fn of(function: &Function) -> Self {
        let insts = function.instructions().enumerate().map(|(position, (id, _))| (id, position)).collect();
        Self { insts, blocks: function.order.iter().enumerate().map(|(position, &id)| (id, position)).collect() }
    }
}

fn pairwise<'a, T>(left: &'a [T], right: &'a [T], mut same: impl FnMut(&'a T, &'a T) -> bool) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
}

impl<'a> Comparison<'a> {
    fn symbol(&mut self, name: &'a Name) -> bool {
        let (left, right) = (self.left, self.right);
        if let (Some(left), Some(right)) = (left.functions.get(name), right.functions.get(name)) {
            // LLVM gives a declared intrinsic the attributes that it had all along.
            return lockstep_ir::intrinsics::Intrinsic::from_name(name.as_str()).is_some()
                || self.functions(left, right);
        } else if let (Some(left), Some(right)) = (left.aliases.get(name), right.aliases.get(name)) {
            return left.properties == right.properties && self.constants(&left.target, &right.target);
        }
        let (Some(left), Some(right)) = (left.variables.get(name), right.variables.get(name)) else { return false };
        (&left.properties, left.constant, left.externally_initialized)
            == (&right.properties, right.constant, right.externally_initialized)
            && self.types(&left.ty, &right.ty)
            && pairwise(left.initializer.as_slice(), right.initializer.as_slice(), |a, b| self.constants(a, b))
    }

    fn functions(&mut self, left: &'a Function, right: &'a Function) -> bool {
        let same_header = left.properties.linkage == right.properties.linkage
            && (left.variadic, &left.calling_convention, &left.gc)
                == (right.variadic, &right.calling_convention, &right.gc)
            && (&left.personality, &left.prefix, &left.prologue)
                == (&right.personality, &right.prefix, &right.prologue)
            && self.types(&left.result, &right.result)
            && self.attrs(&left.attrs, &right.attrs)
            && self.attrs(&left.result_attrs, &right.result_attrs)
            && pairwise(&left.params, &right.params, |a, b| self.types(&a.ty, &b.ty) && self.attrs(&a.attrs, &b.attrs))
            && pairwise(&left.order, &right.order, |&a, &b| left.blocks[a].insts.len() == right.blocks[b].insts.len());
        let [left_size, right_size] =
            [left, right].map(|function| function.metadata.iter().find(|node| node.kind == super::WORKGROUP_SIZE));
        if !same_header
            || !pairwise(left_size.as_slice(), right_size.as_slice(), |a, b| self.metadata(&a.node, &b.node))
        {
            return false;
        }
        let numbers = [Numbering::of(left), Numbering::of(right)];
        left.instructions().zip(right.instructions()).all(|((_, a), (_, b))| self.insts(a, b, &numbers))
    }

    fn insts(&mut self, left: &'a Inst, right: &'a Inst, numbers: &[Numbering; 2]) -> bool {
        let meaningful = |inst: &'a Inst| {
            inst.metadata.iter().filter(|attachment| attachment.kind != "dbg").collect::<Vec<&'a Attachment>>()
        };
        let (left_metadata, right_metadata) = (meaningful(left), meaningful(right));
        let is_debug_info = left.intrinsic().is_some_and(|intrinsic| intrinsic.is_debug_info());
        if is_debug_info {
            return left.callee() == right.callee();
        }
        left.flags == right.flags
            && self.ops(&left.op, &right.op)
            && self.types(&left.ty, &right.ty)
            && pairwise(&left.blocks, &right.blocks, |&a, &b| numbers[0].blocks.get(&a) == numbers[1].blocks.get(&b))
            && pairwise(&left.operands, &right.operands, |a, b| match (a, b) {
                (Value::Inst(a), Value::Inst(b)) => numbers[0].insts.get(a) == numbers[1].insts.get(b),
                _ => self.values(a, b),
            })
            && left_metadata.len() == right_metadata.len()
            && left_metadata.iter().all(|a| right.attachment(&a.kind).is_some_and(|b| self.metadata(&a.node, b)))
    }

    fn ops(&mut self, left: &'a Op, right: &'a Op) -> bool {
        match (left, right) {
            (Op::Call(a), Op::Call(b)) | (Op::Invoke(a), Op::Invoke(b)) | (Op::CallBr(a), Op::CallBr(b)) => {
                self.calls(a, b)
            }
            (Op::GetElementPtr(ty), _) => left == right && self.named_types(ty),
            (Op::Alloca { allocated, .. }, _) => left == right && self.named_types(allocated),
            _ => left == right,
        }
    }

    fn calls(&mut self, left: &'a Call, right: &'a Call) -> bool {
        (&left.signature, left.tail, &left.calling_convention, &left.bundles)
            == (&right.signature, right.tail, &right.calling_convention, &right.bundles)
            && self.attrs(&left.attrs, &right.attrs)
            && self.attrs(&left.result_attrs, &right.result_attrs)
            && pairwise(&left.arg_attrs, &right.arg_attrs, |a, b| self.attrs(a, b))
    }

    fn attrs(&mut self, left: &'a Attrs, right: &'a Attrs) -> bool {
        let within = |some: &Attrs, all: &Attrs| some.iter().all(|attr| all.iter().any(|other| other == attr));
        let mut types =
            left.iter().filter_map(|attr| if let lockstep_ir::Attr::Typed(_, ty) = attr { Some(ty) } else { None });
        within(left, right) && within(right, left) && types.all(|ty| self.named_types(ty))
    }

    fn values(&mut self, left: &'a Value, right: &'a Value) -> bool {
        match (left, right) {
            (Value::Const(a), Value::Const(b)) => self.constants(a, b),
            (Value::Metadata(a), Value::Metadata(b)) => self.metadata(a, b),
            (Value::Inst(_), _) => false,
            _ => left == right,
        }
    }

    fn constants(&mut self, left: &'a Constant, right: &'a Constant) -> bool {
        use lockstep_ir::ConstantKind::{Aggregate, Splat};
        match (left.kind(), right.kind()) {
            (Aggregate(lanes), Splat(scalar)) => {
                left.ty() == right.ty() && lanes.iter().all(|lane| self.constants(lane, scalar))
            }
            _ => left == right && self.follow(left),
        }
    }

    /// Queues the globals that a constant names, and compares the named types in it.
    fn follow(&mut self, constant: &'a Constant) -> bool {
        if let Some(name) = constant.symbol().filter(|name| self.seen.insert(name)) {
            self.symbols.push(name);
        }
        let same_op = match constant.kind() {
            lockstep_ir::ConstantKind::Expr(expr) => self.ops(&expr.op, &expr.op),
            // It names its block, and blocks are matched by position.
            lockstep_ir::ConstantKind::BlockAddress(..) => false,
            _ => true,
        };
        same_op && self.named_types(constant.ty()) && constant.parts().iter().all(|part| self.follow(part))
    }

    fn types(&mut self, left: &'a Type, right: &'a Type) -> bool {
        left == right && self.named_types(left)
    }

    /// Whether the named types in `ty` have the same bodies on both sides.
    fn named_types(&mut self, ty: &'a Type) -> bool {
        match ty {
            Type::Named(name) if self.types.insert(name) => {
                let (left, right) = (self.left.resolve(ty), self.right.resolve(ty));
                self.types(left, right)
            }
            _ => ty.parts().all(|part| self.named_types(part)),
        }
    }

    fn metadata(&mut self, left: &'a Metadata, right: &'a Metadata) -> bool {
        if let (Metadata::Ref(a), Metadata::Ref(b)) = (left, right) {
            if let Some(known) = self.nodes.get(a) {
                return known == b;
            } else if !self.paired.insert(*b) {
                return false;
            }
            self.nodes.insert(*a, *b);
        }
        match (left, right, self.left.node(left), self.right.node(right)) {
            // Specialized nodes are all debug information.
            (.., Some(a), Some(b)) if a.kind.is_some() => a.kind == b.kind,
            (.., Some(a), Some(b)) => {
                b.kind.is_none() && pairwise(&a.operands, &b.operands, |a, b| self.metadata(a, b))
            }
            (Metadata::Value(a), Metadata::Value(b), ..) => self.values(a, b),
            _ => left == right,
        }
    }
}
