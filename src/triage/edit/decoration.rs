//! Dropping flags, attributes, metadata and the target.

use super::draft::{Draft, without};
use super::{Edits, is_large};
use crate::triage::pattern::is_convergent;
use lockstep_ir::{Attr, Attrs, Flags, Function, Inst, Module, Op};

pub fn drop_all(_: &Module, _: &Function, edits: &mut Edits) {
    edits.add(|draft| drop_surroundings(draft).and(drop_flags(draft)));
    edits.add(drop_surroundings);
    edits.add(drop_flags);
    for part in SURROUNDINGS {
        edits.add(move |draft| {
            part(draft);
            Some(())
        });
    }
}

const SURROUNDINGS: [fn(&mut Draft); 3] = [drop_metadata, drop_target, drop_attributes];

pub fn drop_surroundings(draft: &mut Draft) -> Option<()> {
    SURROUNDINGS.iter().for_each(|part| part(draft));
    Some(())
}

fn drop_metadata(draft: &mut Draft) {
    draft.module.named_metadata.clear();
    draft.module.inline_asm.clear();
    draft.function.metadata.clear();
    draft.function.retain_insts(|_, inst| !inst.intrinsic().is_some_and(|intrinsic| intrinsic.is_debug_info()));
    for inst in draft.function.insts.values_mut() {
        inst.metadata.clear();
        inst.debug_records.clear();
    }
}

/// Passes learn from the triple that branches diverge, so convergent code keeps it.
fn drop_target(draft: &mut Draft) {
    if !draft.keep_target && !has_convergent_call(draft) {
        (draft.module.triple, draft.module.data_layout) = (None, None);
    }
}

fn drop_attributes(draft: &mut Draft) {
    let convergent = has_convergent_call(draft);
    for attrs in attribute_lists(&mut draft.function, draft.free) {
        *attrs = without(attrs, |attr| is_optional(attr, convergent));
    }
    if draft.free && !convergent {
        draft.function.calling_convention = None;
        draft.function.properties = Default::default();
    }
    draft.function.insts.values_mut().for_each(|inst| {
        if let Op::Call(call) = &mut inst.op {
            call.tail = None;
        }
    });
}

pub fn drop_flags(draft: &mut Draft) -> Option<()> {
    draft.function.insts.values_mut().for_each(|inst| inst.flags = Flags::empty());
    Some(())
}

pub fn drop_each(module: &Module, function: &Function, edits: &mut Edits) {
    if is_large(function) {
        return;
    }
    let mut change = |id, change: Box<dyn Fn(&mut Inst)>| {
        edits.add(move |draft| {
            change(&mut draft.function.insts[id]);
            Some(())
        });
    };
    for (id, inst) in function.instructions() {
        for flags in Some(inst.flags).filter(|flags| !flags.is_empty()).into_iter().chain(inst.flags.iter()) {
            change(id, Box::new(move |inst| inst.flags -= flags));
        }
        for at in 0..inst.metadata.len() {
            change(id, Box::new(move |inst| drop(inst.metadata.remove(at))));
        }
    }
    for (list, attrs) in attribute_lists(&mut function.clone(), true).enumerate() {
        for unwanted in attrs.iter().cloned() {
            edits.add(move |draft| {
                is_optional(&unwanted, has_convergent_call(draft)).then_some(())?;
                let attrs = attribute_lists(&mut draft.function, draft.free).nth(list)?;
                *attrs = without(attrs, |attr| *attr == unwanted);
                Some(())
            });
        }
    }
    for at in 0..module.named_metadata.len() {
        edits.add(move |draft| {
            draft.module.named_metadata.remove(at);
            Some(())
        });
    }
    edits.add(|draft| (!draft.keep_target && !has_convergent_call(draft)).then(|| draft.module.triple = None));
}

/// The attributes of the function and of its calls, and last, with `signature`, those that its callers must match.
fn attribute_lists(function: &mut Function, signature: bool) -> impl Iterator<Item = &mut Attrs> {
    let of_calls = function.insts.values_mut().filter_map(|inst| match &mut inst.op {
        Op::Call(call) => Some([&mut call.attrs, &mut call.result_attrs].into_iter().chain(&mut call.arg_attrs)),
        _ => None,
    });
    let of_signature = function.params.iter_mut().map(|param| &mut param.attrs).chain([&mut function.result_attrs]);
    [&mut function.attrs].into_iter().chain(of_calls.flatten()).chain(of_signature.filter(move |_| signature))
}

/// False for attributes whose loss would let the compiler do more, or would set a call at odds with its callee.
fn is_optional(attr: &Attr, convergent: bool) -> bool {
    match attr {
        Attr::Word(word) if word == "convergent" => !convergent,
        Attr::Word(word) => word != "strictfp",
        Attr::Typed(..) => false,
        _ => true,
    }
}

fn has_convergent_call(draft: &Draft) -> bool {
    let others = draft.module.functions.values();
    let mut insts = others.chain([&draft.function]).flat_map(Function::instructions);
    insts.any(|(_, inst)| is_convergent(&draft.module, inst))
}
