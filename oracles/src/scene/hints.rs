//! Metadata, attributes and flags that license a later compiler step, and whose truth the machine does not check.

use super::{Program, followed_callee};
use lockstep_ir::{Attr, Flags, Inst, MdNode, Name, Op};

const METADATA: [&str; 4] = ["invariant.load", "llvm.access.group", "mmra", "tbaa.struct"];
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
    /// On a call of a definition, at this argument or at the result.
    CallAttribute(&'a Name, Option<usize>, &'static str),
    /// It is defined only on what was stored as the same type.
    PartialByteLoad(u32),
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
    for &function in &program.reach.functions {
        let is_set = |name: &&str| function.attrs.string(name) == Some("true");
        FAST_MATH_ATTRIBUTES.into_iter().map(|(name, _)| name).filter(is_set).for_each(|name| add(Hint::Word(name)));
        function.instructions().for_each(|(_, inst)| add_hints_of(program, inst, &mut add));
    }
    hints
}

fn add_hints_of<'a>(program: &Program<'a>, inst: &'a Inst, add: &mut impl FnMut(Hint<'a>)) {
    METADATA.into_iter().filter(|kind| inst.attachment(kind).is_some()).for_each(|kind| add(Hint::Word(kind)));
    REWRITE_FLAGS.into_iter().filter(|&flag| inst.flags.contains(flag)).for_each(|flag| add(Hint::Flag(flag)));
    if let Some(accuracy) = inst.attachment("fpmath") {
        add(Hint::Accuracy(program.module.node(accuracy)));
    }
    if let (Op::Load(_), Some(width)) = (&inst.op, inst.ty.int_width().filter(|width| width % 8 != 0)) {
        add(Hint::PartialByteLoad(width));
    }
    let Some((callee, call)) = inst.callee().zip(inst.call()) else { return };
    if inst.flags.contains(Flags::NSZ) && ["pow", "atan2"].iter().any(|stem| callee.as_str().contains(stem)) {
        add(Hint::UnsignedZeros(callee));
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
