//! Recognises shifts and masks that reverse the bytes or the bits of an integer.
//!
//! One walk in order finds, for each bit of each result, the bit of a single source that it copies, or that it is
//! zero. A result whose bits fit a reversal of some field of the source becomes that reversal, masked if bits are
//! missing. The field must have a width that the target has.

use crate::constants::splat_int;
use crate::editor::Editor;
use crate::planted::Bug;
use crate::target::is_native_width;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, CastOp, InstId, Op, Type, Value};
use rustc_hash::FxHashMap;

const WIDEST: u32 = 128;

pub fn run(editor: &mut Editor) {
    let insts = editor.reachable_insts();
    let mut traces = FxHashMap::default();
    for &id in &insts {
        traces.extend(trace(editor, &traces, id).map(|trace| (id, trace)));
    }
    // Users come first, so a whole idiom is found before any part of it.
    for &id in insts.iter().rev() {
        let combines = matches!(editor[id].op, Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add))
            || matches!(editor[id].intrinsic(), Some(Intrinsic::Fshl | Intrinsic::Fshr));
        if let Some(trace) = traces.get(&id).filter(|_| combines && editor.is_present(id))
            && trace.source.as_inst().is_none_or(|source| editor.is_present(source))
            && let Some(reversal) = recognise(editor, trace)
        {
            rewrite(editor, id, trace, reversal);
        }
    }
}

#[derive(Clone)]
struct Trace {
    source: Value,
    /// From the lowest bit up, the bit of the source that each copies; none for a zero.
    bits: Vec<Option<u8>>,
}

impl Trace {
    /// Bit `i` of the result is bit `from(i)` of this one, or zero if there is no such bit.
    fn permuted(self, width: u32, from: impl Fn(u32) -> Option<u32>) -> Self {
        let bits = (0..width).map(|bit| *self.bits.get(from(bit)? as usize)?).collect();
        Self { bits, ..self }
    }

    /// With `overlap`, both sides may copy the same bit to one place, as they can for `or`.
    fn merged(self, other: Self, overlap: bool) -> Option<Self> {
        let merge = |(&left, &right): (&Option<u8>, &Option<u8>)| {
            (left.is_none() || right.is_none() || overlap && left == right).then_some(left.or(right))
        };
        let bits = self.bits.iter().zip(&other.bits).map(merge).collect::<Option<_>>()?;
        (self.source == other.source).then_some(Self { bits, ..self })
    }
}

fn traceable_width(ty: &Type) -> Option<u32> {
    ty.int_width().filter(|&width| width <= WIDEST && !matches!(ty, Type::ScalableVector(..)))
}

fn trace(editor: &Editor, traces: &FxHashMap<InstId, Trace>, id: InstId) -> Option<Trace> {
    let inst = &editor[id];
    let width = traceable_width(&inst.ty)?;
    let operand = |index: usize| {
        let source = &inst.operands[index];
        source.as_inst().and_then(|id| traces.get(&id).cloned()).or_else(|| {
            let bits = (0..traceable_width(&editor.type_of(source))?).map(|bit| Some(bit as u8)).collect();
            Some(Trace { source: source.clone(), bits })
        })
    };
    let shift = || u32::try_from(splat_int(&inst.operands[1])?).ok().filter(|&amount| amount < width);
    let left = |index, amount| Some(operand(index)?.permuted(width, |bit| bit.checked_sub(amount)));
    let right = |index, amount| Some(operand(index)?.permuted(width, |bit| Some(bit + amount)));
    match inst.op {
        Op::Binary(BinaryOp::Shl) => left(0, shift()?),
        Op::Binary(BinaryOp::LShr) => right(0, shift()?),
        Op::Binary(BinaryOp::AShr) => {
            let amount = shift()?;
            Some(operand(0)?.permuted(width, |bit| Some((bit + amount).min(width - 1))))
        }
        Op::Binary(BinaryOp::And) => {
            let (index, mask) =
                [0, 1].into_iter().find_map(|index| Some((index, splat_int(&inst.operands[1 - index])?)))?;
            Some(operand(index)?.permuted(width, |bit| (mask >> bit & 1 == 1).then_some(bit)))
        }
        Op::Binary(op @ (BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add)) => {
            operand(0)?.merged(operand(1)?, op == BinaryOp::Or)
        }
        Op::Cast(CastOp::ZExt | CastOp::Trunc) => right(0, 0),
        Op::Call(_) => match inst.intrinsic()? {
            funnel @ (Intrinsic::Fshl | Intrinsic::Fshr) => {
                let amount = (splat_int(&inst.operands[2])? % u128::from(width)) as u32;
                let up = if funnel == Intrinsic::Fshl { amount } else { width - amount };
                left(0, up)?.merged(right(1, width - up)?, false)
            }
            reversal @ (Intrinsic::BSwap | Intrinsic::BitReverse) => {
                Some(operand(0)?.permuted(width, |bit| Some(mirror(reversal, width, bit))))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The bit that a reversal of this width moves to `bit`.
fn mirror(reversal: Intrinsic, width: u32, bit: u32) -> u32 {
    if reversal == Intrinsic::BSwap { width - 8 - bit / 8 * 8 + bit % 8 } else { width - 1 - bit }
}

#[derive(Clone, Copy)]
struct Reversal {
    intrinsic: Intrinsic,
    width: u32,
    /// The bit of the source at which the field starts. If negative, the field's lowest bits are not needed.
    offset: i32,
}

fn recognise(editor: &Editor, trace: &Trace) -> Option<Reversal> {
    let copied: Vec<_> = (0..).zip(&trace.bits).filter_map(|(to, from)| Some((to, i32::from((*from)?)))).collect();
    let (&(first_to, first_from), &(last_to, _)) = copied.first().zip(copied.last())?;
    if copied.iter().all(|&(to, from)| from - to as i32 == first_from - first_to as i32) {
        return None;
    }
    let is_legal = |&width: &u32| is_native_width(editor.layout, width) || Bug::SwapsAtIllegalWidths.is_planted();
    // With under half of the bits in use, the shifts are likely to be cheaper.
    let widths = (last_to + 1..=(trace.bits.len() as u32).min(2 * copied.len() as u32)).filter(is_legal);
    widths
        .flat_map(|width| [(Intrinsic::BSwap, width), (Intrinsic::BitReverse, width)])
        .filter(|&(intrinsic, width)| intrinsic == Intrinsic::BitReverse || width % 16 == 0)
        .find_map(|(intrinsic, width)| {
            let offset_of = |to, from| from - mirror(intrinsic, width, to) as i32;
            let offset = offset_of(first_to, first_from);
            let fits = copied.iter().all(|&(to, from)| offset_of(to, from) == offset);
            fits.then_some(Reversal { intrinsic, width, offset })
        })
}

fn rewrite(editor: &mut Editor, id: InstId, trace: &Trace, Reversal { intrinsic, width, offset }: Reversal) {
    let ty = editor[id].ty.clone();
    let field_type = ty.with_scalar(Type::Int(width));
    let mut build = editor.before(id);
    let mut field = trace.source.clone();
    if offset > 0 {
        field = build.binary_with(BinaryOp::LShr, field, offset);
    }
    field = build.resize(field, field_type.clone(), CastOp::ZExt);
    if offset < 0 {
        field = build.binary_with(BinaryOp::Shl, field, -offset);
    }
    let mut result = build.intrinsic(intrinsic, field_type, vec![field]);
    let mask = trace.bits.iter().rev().fold(0u128, |mask, bit| mask << 1 | u128::from(bit.is_some()));
    if mask.count_ones() < width && !Bug::SwapDropsMask.is_planted() {
        result = build.binary_with(BinaryOp::And, result, mask);
    }
    let result = build.resize(result, ty, CastOp::ZExt);
    editor.replace_and_prune(id, result);
    editor.fire(if intrinsic == Intrinsic::BSwap { "bswap" } else { "bitreverse" });
}
