//! Folds two casts in a row into one, or into none.
//!
//! Float formats are compared by what they can hold, never by size: half and bfloat are equally wide and neither holds
//! the other. The new cast has no flags, so it is poison only where the pair was.

use crate::constants::precision;
use crate::editor::Editor;
use crate::effects::has_default_float_mode;
use crate::planted::Bug;
use lockstep_ir::CastOp::{self, *};
use lockstep_ir::{InstId, Op, Type};

pub fn run(editor: &mut Editor) {
    for mut id in editor.reachable_insts() {
        // The new cast may pair with the one before it.
        while let Some(folded) = editor.is_present(id).then(|| fold(editor, id)).flatten() {
            id = folded;
        }
    }
}

/// Returns the new cast, if the pair needed one.
fn fold(editor: &mut Editor, id: InstId) -> Option<InstId> {
    let Op::Cast(second) = editor[id].op else { return None };
    let (inner_id, inner) = editor.definition(&editor[id].operands[0])?;
    let Op::Cast(first) = inner.op else { return None };
    // Such a cast chooses a NaN's bits, or with `nsz` a zero's sign, and all its users must see the same choice.
    if matches!(first, FpExt | FpTrunc) && editor.use_count(inner_id) > 1 {
        return None;
    }
    let (source, to) = (inner.operands[0].clone(), editor[id].ty.clone());
    let (rule, op) = combine(editor, [first, second], [&editor.type_of(&source), &inner.ty, &to])?;
    let folded = editor.before(id).cast(op, source.clone(), to);
    editor.replace_and_prune(id, folded.clone());
    editor.fire(rule);
    folded.as_inst().filter(|_| folded != source)
}

/// The rule that applies and the one cast that does the work of both. It is not emitted if `from` equals `to`.
fn combine(editor: &Editor, ops: [CastOp; 2], [from, middle, to]: [&Type; 3]) -> Option<(&'static str, CastOp)> {
    let resize = |extension| if from.int_width() > to.int_width() { Trunc } else { extension };
    let keeps_denormals = has_default_float_mode(editor.header());
    let converts_exactly = || Some(from.int_width()? - u32::from(ops[0] == SiToFp) <= format(middle)?.precision);
    let same_size = || middle.has_shape_of(to) && middle.float_kind().and(to.float_kind()).is_some();
    Some(match ops {
        [first, BitCast] if middle == to => ("no-op-bitcast", first),
        [FpTrunc, BitCast] if Bug::HalfIsBfloat.is_planted() && same_size() => ("no-op-bitcast", FpTrunc),
        [BitCast, second] if from == middle => ("no-op-bitcast", second),
        [BitCast, BitCast] if ![from, middle, to].iter().any(|ty| matches!(ty, Type::X86Amx | Type::X86Mmx)) => {
            ("bitcasts", BitCast)
        }
        [ZExt, ZExt | SExt] => ("extensions", ZExt),
        [SExt, SExt] => ("extensions", SExt),
        [Trunc, Trunc] => ("truncations", Trunc),
        [extension @ (ZExt | SExt), Trunc] => ("extend-truncate", resize(extension)),
        [ZExt, UiToFp | SiToFp] => ("extend-to-float", UiToFp),
        [SExt, SiToFp] => ("extend-to-float", SiToFp),
        [FpExt, FpExt | FpTrunc] if keeps_denormals && format(middle)?.holds(format(from)?) => {
            match (format(from)?, format(to)?) {
                (from, to) if to.holds(from) => ("float-resize", FpExt),
                (from, to) if from.holds(to) => ("float-resize", FpTrunc),
                _ => return None,
            }
        }
        [FpExt, to_int @ (FpToUi | FpToSi)] if keeps_denormals => ("float-extend-to-int", to_int),
        [to_float @ (UiToFp | SiToFp), FpExt | FpTrunc] if converts_exactly()? => ("exact-int-to-float", to_float),
        [UiToFp, FpToUi | FpToSi] if converts_exactly()? => ("int-round-trip", resize(ZExt)),
        [SiToFp, FpToUi | FpToSi] if converts_exactly()? => ("int-round-trip", resize(SExt)),
        [IntToPtr, PtrToInt] => {
            let space = middle.address_space().filter(|&space| !editor.layout.is_non_integral(space))?;
            (from.int_width().min(to.int_width())? <= editor.layout.pointer_bits(space))
                .then(|| ("pointer-round-trip", resize(ZExt)))?
        }
        [PtrToInt, Trunc] => ("pointer-resize", PtrToInt),
        [ZExt, IntToPtr] => ("pointer-resize", IntToPtr),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Format {
    precision: u32,
    exponent_bits: u32,
}

impl Format {
    fn holds(self, other: Self) -> bool {
        self.precision >= other.precision && self.exponent_bits >= other.exponent_bits
    }
}

/// None for the formats that are not IEEE's kind, in which one number has several encodings.
fn format(ty: &Type) -> Option<Format> {
    let kind = ty.float_kind()?;
    let precision = precision(kind)?;
    Some(Format { precision, exponent_bits: kind.bits() - precision })
}
