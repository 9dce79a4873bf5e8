//! Metadata, attributes and flags that license a later compiler step, and whose truth the machine does not check.

use super::target::is_kernel;
use super::{Program, followed_callee, is_convergent, is_stock_intrinsic, is_unchanged};
use crate::Subject;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Access, Attr, BinaryOp, Flags, Function, Inst, MdNode, MemoryEffects, Name, Op, Value};

pub const WORKGROUP_SIZE: &str = "reqd_work_group_size";
const METADATA: [&str; 7] = [
    "amdgpu.ignore.denormal.mode",
    "amdgpu.no.fine.grained.memory",
    "amdgpu.no.remote.memory",
    "invariant.load",
    "llvm.access.group",
    "mmra",
    "tbaa.struct",
];
/// The attributes in which a kernel promises how it is launched.
const LAUNCH_ATTRIBUTES: [&str; 4] =
    ["amdgpu-flat-work-group-size", "nvvm.maxntid", "nvvm.reqntid", "uniform-work-group-size"];
/// Function attributes, with the flags that they stand for.
pub const FAST_MATH_ATTRIBUTES: [(&str, Flags); 4] = [
    ("no-infs-fp-math", Flags::NINF),
    ("no-nans-fp-math", Flags::NNAN),
    ("no-signed-zeros-fp-math", Flags::NSZ),
    ("unsafe-fp-math", Flags::REASSOC.union(Flags::NSZ)),
];
const REWRITE_FLAGS: [Flags; 4] = [Flags::AFN, Flags::ARCP, Flags::CONTRACT, Flags::REASSOC];

#[derive(PartialEq)]
enum Hint<'a> {
    Word(&'static str),
    Flag(Flags),
    Accuracy(Option<&'a MdNode>),
    /// The sign of a zero operand can decide a result that is not zero.
    UnsignedZeros(&'a Name),
    /// On a call of a definition or an intrinsic, at this argument or at the result.
    CallAttribute(&'a Name, Option<usize>, &'static str),
    /// It is defined only on what was stored as the same type.
    PartialByteLoad(u32),
    /// The threads that an atomic operation is atomic for, if they are not all.
    Scope(&'a str),
    /// A lane operation that its declaration lets a compiler move.
    NotConvergent(&'a Name),
    /// A callee that uses, or may use, what an `"amdgpu-no-*"` attribute says is not used.
    Denied(&'a Name),
    Launch(&'static str, &'a str),
    /// A rewrite flag in a program where no `llvm.arithmetic.fence` limits it.
    Unfenced(Flags),
    WorkgroupSize(Option<&'a MdNode>),
}

/// Whether the target has a hint that is nowhere in the source.
pub fn has_gained_hint([source, target]: &[Program; 2]) -> bool {
    let gained = hints(target);
    !gained.is_empty() && {
        let known = hints(source);
        gained.iter().any(|hint| !known.contains(hint))
    }
}

fn hints<'a>(program: &Program<'a>) -> Vec<Hint<'a>> {
    let mut hints = Vec::new();
    let mut add = |hint| {
        if !hints.contains(&hint) {
            hints.push(hint);
        }
    };
    for name in LAUNCH_ATTRIBUTES {
        let promise = program.function.attrs.string(name).filter(|&value| value != "false");
        promise.into_iter().for_each(|value| add(Hint::Launch(name, value)));
    }
    for &function in &program.reach.functions {
        let is_set = |name: &&str| function.attrs.string(name) == Some("true");
        FAST_MATH_ATTRIBUTES.into_iter().map(|(name, _)| name).filter(is_set).for_each(|name| add(Hint::Word(name)));
        let sizes = function.metadata.iter().filter(|attachment| attachment.kind == WORKGROUP_SIZE);
        sizes.for_each(|sizes| add(Hint::WorkgroupSize(program.module.node(&sizes.node))));
        function.instructions().for_each(|(_, inst)| add_hints_of(program, function, inst, &mut add));
    }
    let uses_fence = |function: &&Function| {
        let mut used = function.instructions().flat_map(|(_, inst)| &inst.operands).filter_map(Value::as_inst);
        used.any(|id| function.insts[id].intrinsic() == Some(Intrinsic::ArithmeticFence))
    };
    for flag in [Flags::REASSOC, Flags::CONTRACT] {
        if hints.contains(&Hint::Flag(flag)) && !program.reach.functions.iter().any(uses_fence) {
            hints.push(Hint::Unfenced(flag));
        }
    }
    hints
}

/// Whether the function hands out the address of an internal one that has changed, which nothing else would judge.
pub fn has_changed_callback([source, target]: &[Program; 2]) -> bool {
    source.reach.globals.iter().any(|&name| {
        let [ours, theirs] = [source, target].map(|program| {
            let function = program.module.functions.get(name).filter(|function| function.properties.linkage.is_local());
            function.map(|function| Subject { module: program.module, function })
        });
        ours.zip(theirs).is_some_and(|(ours, theirs)| !is_unchanged(ours, theirs))
    })
}

/// Whether `function` has an `"amdgpu-no-*"` attribute that this call may break.
fn denies(program: &Program, function: &Function, call: &Inst, callee: &str) -> bool {
    let is_denied = |stem: &str| {
        // A kernel always gets its ids along x, and LLVM denies them there all the same.
        function.attrs.string(&format!("amdgpu-no-{}", stem.replace('.', "-"))).is_some()
            && !(stem.ends_with(".id.x") && is_kernel(Subject { module: program.module, function }))
    };
    match callee.strip_prefix("llvm.amdgcn.") {
        Some(stem) => is_denied(stem),
        None if callee.starts_with("llvm.") || followed_callee(program.module, call).is_some() => false,
        None => function
            .attrs
            .iter()
            .any(|attr| matches!(attr, Attr::String(key, _) if key.as_str().starts_with("amdgpu-no-"))),
    }
}

fn add_hints_of<'a>(program: &Program<'a>, function: &Function, inst: &'a Inst, add: &mut impl FnMut(Hint<'a>)) {
    METADATA.into_iter().filter(|kind| inst.attachment(kind).is_some()).for_each(|kind| add(Hint::Word(kind)));
    REWRITE_FLAGS.into_iter().filter(|&flag| inst.flags.contains(flag)).for_each(|flag| add(Hint::Flag(flag)));
    if inst.op == Op::Binary(BinaryOp::FMul) && inst.flags.contains(Flags::CONTRACT) {
        add(Hint::Word("a product that may be fused"));
    }
    if let Some(accuracy) = inst.attachment("fpmath") {
        add(Hint::Accuracy(program.module.node(accuracy)));
    }
    if let (Op::Load(_), Some(width)) = (&inst.op, inst.ty.int_width().filter(|width| width % 8 != 0)) {
        add(Hint::PartialByteLoad(width));
    }
    let atomicity = match &inst.op {
        Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) => &access.atomic,
        _ => &None,
    };
    atomicity
        .iter()
        .filter_map(|atomicity| atomicity.scope.as_ref())
        .for_each(|scope| add(Hint::Scope(scope.as_str())));
    let Some((callee, call)) = inst.callee().zip(inst.call()) else { return };
    if [function, program.function].into_iter().any(|caller| denies(program, caller, inst, callee.as_str())) {
        add(Hint::Denied(callee));
    }
    if is_convergent(program.module, inst)
        && !is_stock_intrinsic(callee.as_str())
        && !program.module.call_has(inst, "convergent")
    {
        add(Hint::NotConvergent(callee));
    }
    if inst.flags.contains(Flags::NSZ) && ["pow", "atan2"].iter().any(|stem| callee.as_str().contains(stem)) {
        add(Hint::UnsignedZeros(callee));
    }
    if inst.intrinsic().is_some_and(|intrinsic| !intrinsic.is_pure()) {
        let exclusive = call.arg_attrs.iter().enumerate().filter(|(_, attrs)| attrs.has("noalias"));
        exclusive.for_each(|(position, _)| add(Hint::CallAttribute(callee, Some(position), "noalias")));
        if call.attrs.memory_effects() != MemoryEffects::everywhere(Access::all()) {
            add(Hint::CallAttribute(callee, None, "memory"));
        }
    }
    if followed_callee(program.module, inst).is_none() {
        return;
    } else if call.result_attrs.has("noalias") {
        add(Hint::CallAttribute(callee, None, "noalias"));
    }
    for (position, attrs) in call.arg_attrs.iter().enumerate() {
        if attrs.has("returned") {
            add(Hint::CallAttribute(callee, Some(position), "returned"));
        }
        if attrs.iter().any(|attr| matches!(attr, Attr::Initializes(_))) {
            add(Hint::CallAttribute(callee, Some(position), "initializes"));
        }
    }
}
