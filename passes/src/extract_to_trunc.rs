//! Turns chains of extracts and inserts into shuffles, then extracts from a bitcast integer into truncations.
//!
//! An extract is truncated only if it is the vector's one use. Otherwise the vector stays, nothing is saved, and the
//! truncation hides a lane from the rule for chains.

use crate::constants::{index_below, precision};
use crate::editor::Editor;
use crate::planted::Bug;
use crate::target::is_native_width;
use lockstep_ir::{BinaryOp, CastOp, Constant, ConstantKind, InstId, Op, Type, Value};

/// The most inserts that one shuffle replaces, which bounds the work on a chain that yields none.
const LONGEST_CHAIN: usize = 256;

pub fn run(editor: &mut Editor) {
    let insts = editor.reachable_insts();
    for &id in insts.iter().rev() {
        if editor.is_present(id) && editor[id].op == Op::InsertElement {
            chain_to_shuffle(editor, id);
        }
    }
    for id in insts {
        if editor.is_present(id) && editor[id].op == Op::ExtractElement {
            extract_to_truncation(editor, id);
        }
    }
}

/// A lane of a vector.
type Origin = (Value, u32);

/// Replaces the longest run of inserts that ends in `last` and draws on no more than two vectors.
fn chain_to_shuffle(editor: &mut Editor, last: InstId) -> Option<()> {
    let lanes = editor[last].ty.lanes()?;
    let mut written: Vec<(u32, Origin)> = Vec::new();
    let mut sources: Vec<Value> = Vec::new();
    let mut best = None;
    let mut insert = last;
    for _ in 0..LONGEST_CHAIN {
        let Some((lane, origin)) = inserted_lane(editor, insert) else { break };
        if written.iter().all(|(earlier, _)| *earlier != lane) {
            if !add_source(editor, &mut sources, &origin.0) {
                break;
            }
            written.push((lane, origin));
        }
        let base = &editor[insert].operands[0];
        let kind = base.as_const().map(Constant::kind);
        if written.len() == lanes as usize || kind == Some(&ConstantKind::Poison) {
            best = Some((written.len(), sources.clone(), None));
        } else {
            // An `undef` lane must not become poison, so it is read from an `undef` vector of the sources' length.
            let is_undef = kind == Some(&ConstantKind::Undef);
            let base = if is_undef { Constant::undef(editor.type_of(&sources[0])).into() } else { base.clone() };
            let mut with_base = sources.clone();
            if add_source(editor, &mut with_base, &base) {
                best = Some((written.len(), with_base, Some((base, is_undef))));
            }
        }
        match editor.definition(base).filter(|&(id, inst)| inst.op == Op::InsertElement && editor.use_count(id) == 1) {
            Some((earlier, _)) => insert = earlier,
            None => break,
        }
    }

    let (count, sources, base) = best?;
    let ty = editor.type_of(&sources[0]);
    let length = ty.lanes()?;
    let position = |vector: &Value, lane| if *vector == sources[0] { lane } else { length + lane };
    let mut mask: Vec<_> = (0..lanes)
        .map(|lane| base.as_ref().map(|(base, is_undef)| position(base, if *is_undef { 0 } else { lane })))
        .collect();
    for (lane, (vector, from)) in &written[..count] {
        mask[*lane as usize] = Some(position(vector, *from));
    }
    let second = sources.get(1).cloned().unwrap_or_else(|| Constant::poison(ty).into());
    let shuffle = editor.before(last).shuffle(sources[0].clone(), second, mask);
    editor.replace_and_prune(last, shuffle);
    editor.fire("chain-to-shuffle");
    Some(())
}

/// The lane that an insert writes and where its element was extracted from.
fn inserted_lane(editor: &Editor, insert: InstId) -> Option<(u32, Origin)> {
    let [_, element, index] = &editor[insert].operands[..] else { return None };
    Some((index_below(index, editor[insert].ty.lanes()?)?, extracted_lane(editor, element.as_inst()?)?))
}

fn extracted_lane(editor: &Editor, id: InstId) -> Option<Origin> {
    let (Op::ExtractElement, [vector, index]) = (&editor[id].op, &editor[id].operands[..]) else { return None };
    Some((vector.clone(), index_below(index, editor.type_of(vector).lanes()?)?))
}

/// Says whether one shuffle can read `vector` along with the sources so far.
fn add_source(editor: &Editor, sources: &mut Vec<Value>, vector: &Value) -> bool {
    if sources.contains(vector) {
        return true;
    }
    let fits = sources.len() < 2 && sources.iter().all(|source| editor.type_of(source) == editor.type_of(vector));
    sources.extend(fits.then(|| vector.clone()));
    fits
}

fn extract_to_truncation(editor: &mut Editor, id: InstId) -> Option<()> {
    let (vector, lane) = extracted_lane(editor, id)?;
    let (cast_id, cast) = editor.definition(&vector).filter(|(_, inst)| inst.op == Op::Cast(CastOp::BitCast))?;
    let (integer, lanes, element) = (cast.operands[0].clone(), cast.ty.lanes()?, editor[id].ty.clone());
    let Type::Int(width) = editor.type_of(&integer) else { return None };
    let is_plain = element.float_kind().is_none_or(|kind| precision(kind).is_some());
    let from_top = editor.layout.big_endian && !Bug::IgnoresEndianness.is_planted();
    let shift = width / lanes * if from_top { lanes - 1 - lane } else { lane };
    let shifts_cheaply = shift == 0 || matches!(width, 8 | 16 | 32) || is_native_width(editor.layout, width);
    if !(is_plain && shifts_cheaply && (editor.use_count(cast_id) == 1 || Bug::TruncatesSharedVector.is_planted())) {
        return None;
    }
    let mut build = editor.before(id);
    let shifted = if shift == 0 { integer } else { build.binary_with(BinaryOp::LShr, integer, shift) };
    let bits = build.cast(CastOp::Trunc, shifted, Type::Int(width / lanes));
    let result = build.cast(CastOp::BitCast, bits, element);
    editor.replace_and_prune(id, result);
    editor.fire("truncate");
    Some(())
}
