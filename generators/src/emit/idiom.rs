//! Common idioms with random operands, flags and constants. `idioms.txt` lists them and explains their notation.

use super::{integer, twin};
use crate::Feature;
use crate::builder::Builder;
use crate::constants::{self, WIDEST, bits_of, by_lanes, low_mask, scalars_of};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, Constant, FloatKind, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(PartialEq)]
struct Node {
    head: &'static str,
    /// The type of a cast's or a comparison's operands, if not the subject.
    operand_type: Option<&'static str>,
    operands: Vec<Node>,
}

#[derive(Default)]
struct Library {
    classes: FxHashMap<&'static str, Vec<&'static str>>,
    sections: FxHashMap<&'static str, Vec<Node>>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let (mut library, mut section) = (Library::default(), "");
    for line in include_str!("idioms.txt").lines() {
        if let Some((class, members)) = line.split_once(" = ") {
            library.classes.insert(class, members.split(' ').collect());
        } else if line.starts_with('[') {
            section = line.trim_matches(['[', ']']);
        } else if line.starts_with('(') {
            library.sections.entry(section).or_default().push(parse(&mut { line }));
        }
    }
    library
});

fn parse(text: &mut &'static str) -> Node {
    let is_list = text.starts_with('(');
    let body = text.trim_start_matches('(');
    let (word, rest) = body.split_at(body.find([' ', ')']).unwrap_or(body.len()));
    *text = rest;
    let mut operands = Vec::new();
    if is_list {
        while let Some(rest) = text.strip_prefix(' ') {
            *text = rest;
            operands.push(parse(text));
        }
        *text = text.strip_prefix(')').expect("an idiom's parentheses are balanced");
    }
    let (head, operand_type) = word.split_once(':').map_or((word, None), |(head, ty)| (head, Some(ty)));
    Node { head, operand_type, operands }
}

pub fn int_idiom(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    match ty.int_width().filter(|&width| width <= WIDEST)? {
        1 => any_of(b, "int-test", b.int_like(ty), ty, size),
        _ => any_of(b, "int", ty.clone(), ty, size),
    }
}

pub fn float_idiom(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    match ty.scalar() {
        Type::Int(1) => any_of(b, "float-test", b.float_like(ty)?, ty, size),
        Type::Float(_) => any_of(b, "float", ty.clone(), ty, size),
        _ => None,
    }
}

fn any_of(b: &mut Builder, section: &str, subject: Type, ty: &Type, size: u32) -> Option<Value> {
    let idioms = &LIBRARY.sections[section];
    instantiate(b, &idioms[b.dice.index(idioms.len())], subject, ty, size)
}

fn instantiate(b: &mut Builder, idiom: &'static Node, subject: Type, ty: &Type, size: u32) -> Option<Value> {
    let mut types = Vec::new();
    choose_types(b, idiom, &subject, &mut types)?;
    let start = b.mark();
    let mut instance =
        Instance { subject, types, members: Vec::new(), values: Vec::new(), size: size.saturating_sub(2) };
    let value = instance.value(b, idiom, ty)?;
    miss_narrowly(b, start);
    Some(value)
}

fn miss_narrowly(b: &mut Builder, start: twin::Mark) {
    if let Some(code) = b.emitted_since(start).filter(|_| b.tries(Feature::NearMiss, 50)) {
        twin::nudge(b, &code);
    }
}

/// Finds a type for each letter after a colon; none if the subject has no such relative.
fn choose_types(b: &Builder, node: &Node, subject: &Type, chosen: &mut Vec<(&'static str, Type)>) -> Option<()> {
    if let Some(letter) = node.operand_type.filter(|letter| chosen.iter().all(|(known, _)| known != letter)) {
        let floats = [FloatKind::Half, FloatKind::Float, FloatKind::Double].into_iter().chain(b.swarm.floats.clone());
        let scalar = match (letter, subject.scalar()) {
            ("b", _) => Type::BOOL,
            ("o", _) => b.int_like(&Type::BOOL),
            ("i", Type::Float(kind)) => Type::Int(kind.bits()),
            ("w", Type::Float(kind)) => Type::Float(b.dice.any(floats.filter(|other| other.bits() > kind.bits()))?),
            ("n", Type::Float(kind)) => Type::Float(b.dice.any(floats.filter(|other| other.bits() < kind.bits()))?),
            (_, &Type::Int(width)) => {
                let others = b.swarm.widths.iter().copied().chain([width * 2, width / 2]);
                Type::Int(b.dice.any(others.filter(|&other| other != width && (other > width) == (letter == "w")))?)
            }
            _ => return None,
        };
        chosen.push((letter, Some(subject.with_scalar(scalar)).filter(|ty| b.swarm.allows(ty))?));
    }
    node.operands.iter().try_for_each(|operand| choose_types(b, operand, subject, chosen))
}

/// The choices made so far for one use of an idiom.
struct Instance {
    subject: Type,
    types: Vec<(&'static str, Type)>,
    members: Vec<(&'static str, &'static str)>,
    values: Vec<(&'static Node, Type, Value)>,
    /// What is left for the expressions that stand for variables.
    size: u32,
}

impl Instance {
    fn value(&mut self, b: &mut Builder, node: &'static Node, ty: &Type) -> Option<Value> {
        if let Some((.., value)) = self.values.iter().find(|(seen, its, _)| *seen == node && its == ty) {
            return Some(value.clone());
        }
        let value = if node.operands.is_empty() { self.atom(b, node.head, ty)? } else { self.operation(b, node, ty)? };
        self.values.push((node, ty.clone(), value.clone()));
        Some(value)
    }

    fn atom(&mut self, b: &mut Builder, word: &str, ty: &Type) -> Option<Value> {
        let width = ty.int_width();
        Some(match word.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "x" | "y" | "z" | "s" => {
                let size = if word == "s" { 0 } else { b.dice.between(0..=self.size) };
                self.size -= size;
                let value = b.value(ty, size);
                let taken = self.values.iter().any(|(.., earlier)| *earlier == value);
                if taken && b.dice.chance(90) { b.other_than(&value, ty) } else { value }
            }
            "c" | "d" => b.constant(ty),
            "q" => integer::divisor(b, ty, width?),
            "k" | "j" => integer::shift_amount(b, ty, width?),
            "w" => constants::int(ty, width?.into()).into(),
            "min" => constants::int(ty, 1 << (width? - 1)).into(),
            "max" => constants::int(ty, !(1 << (width? - 1))).into(),
            _ if width.is_some() => constants::int(ty, word.parse().ok()?).into(),
            _ => constants::float(ty, word.parse().ok()?).into(),
        })
    }

    fn operator(&mut self, b: &Builder, head: &'static str) -> &'static str {
        let Some(members) = LIBRARY.classes.get(head.trim_end_matches(|c: char| c.is_ascii_digit())) else {
            return head;
        };
        if let Some((_, member)) = self.members.iter().find(|(class, _)| *class == head) {
            return member;
        }
        let member = b.dice.pick(members);
        self.members.push((head, member));
        member
    }

    fn operation(&mut self, b: &mut Builder, node: &'static Node, ty: &Type) -> Option<Value> {
        let name = self.operator(b, node.head);
        let named = self.types.iter().find(|(letter, _)| Some(*letter) == node.operand_type);
        let named = named.map_or(&self.subject, |(_, ty)| ty).clone();
        let cast_or_test = (name.parse().map(Op::Cast).ok())
            .or(name.parse().map(Op::ICmp).ok())
            .or(name.strip_prefix("f.").and_then(|predicate| predicate.parse().map(Op::FCmp).ok()));
        let mut args = Vec::new();
        for operand in &node.operands {
            let operand_type = match cast_or_test {
                Some(_) => named.clone(),
                None if name == "select" && args.is_empty() => ty.with_scalar(Type::BOOL),
                None => ty.clone(),
            };
            args.push(self.value(b, operand, &operand_type)?);
        }
        if let Some(op) = cast_or_test {
            return Some(b.emit(Inst::new(op, ty.clone(), args)));
        }
        if let Some(stem) = name.strip_prefix('@') {
            let intrinsic = Intrinsic::from_name(&format!("llvm.{stem}"))?;
            if matches!(intrinsic, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz) {
                args.push(Constant::bool(b.dice.chance(40)).into());
            }
            return b.intrinsic(intrinsic, ty, args);
        }
        Some(match (name, args.as_slice()) {
            ("select", _) => b.emit(Inst::new(Op::Select, ty.clone(), args)),
            ("fneg", [Value::Const(c)]) => {
                let scalars = scalars_of(c)?;
                let negated = |c: &Constant| constants::float_value(c).map(|value| constants::float(c.ty(), -value));
                by_lanes(ty, |lane| negated(&scalars[lane as usize]).unwrap_or_else(|| b.hole(ty.scalar()))).into()
            }
            ("fneg", _) => b.emit(Inst::new(Op::FNeg, ty.clone(), args)),
            ("not", [x]) => binary(b, BinaryOp::Xor, x.clone(), constants::int(ty, -1).into()),
            ("neg", [x]) => binary(b, BinaryOp::Sub, constants::int(ty, 0).into(), x.clone()),
            ("&&" | "||", [x, y]) => integer::short_circuit(b, name == "&&", x.clone(), y.clone()),
            (_, [x, y]) => {
                let op = name.parse().ok()?;
                let commute = crate::mutate::edit::is_commutative(op) && y.as_const().is_none() && b.dice.chance(35);
                if commute { binary(b, op, y.clone(), x.clone()) } else { binary(b, op, x.clone(), y.clone()) }
            }
            _ => return None,
        })
    }
}

/// An instruction, or the constant that a programmer would have written for it.
fn binary(b: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    fold(op, &left, &right).map_or_else(|| b.binary(op, left, right), Value::Const)
}

fn fold(op: BinaryOp, left: &Value, right: &Value) -> Option<Constant> {
    let ty = left.as_const()?.ty();
    let width = ty.int_width()?;
    let (left, right) = (scalars_of(left.as_const()?)?, scalars_of(right.as_const()?)?);
    let apply: fn(u128, u128) -> u128 = match op {
        BinaryOp::Add => u128::wrapping_add,
        BinaryOp::Sub => u128::wrapping_sub,
        BinaryOp::Xor => |x, y| x ^ y,
        BinaryOp::Shl => |x, y| x.unbounded_shl(y as u32),
        BinaryOp::LShr => |x, y| x.unbounded_shr(y as u32),
        _ => return None,
    };
    Some(by_lanes(ty, |lane| match (bits_of(&left[lane as usize]), bits_of(&right[lane as usize])) {
        (Some(x), Some(y)) => Constant::int(width, apply(x, y)),
        _ => Constant::poison(Type::Int(width)),
    }))
}

/// Reverses the bytes, nibbles or bits of an integer or of its low half, piece by piece or by swapping halves.
pub fn bit_permutation(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let whole = ty.int_width().filter(|width| (4..=64).contains(width))?;
    let width = if b.dice.chance(20) { whole / 2 } else { whole };
    let unit = b.dice.any([8, 8, 1, 1, 4].into_iter().filter(|&unit| width.is_multiple_of(unit) && width > unit))?;
    let pieces = width / unit;
    let by_halves = pieces.is_power_of_two() && (pieces > 8 || b.dice.chance(35));
    (by_halves || pieces <= 12).then_some(())?;
    let source = b.value(ty, size.min(1));
    let start = b.mark();
    let with = |b: &mut Builder, op, value: &Value, bits: u128| {
        b.offer(b.binary_inst(op, value.clone(), constants::int(ty, bits as i128).into()))
    };
    let moved = |b: &mut Builder, value: &Value, mask: u128, left: i32| {
        let (op, by) = (if left < 0 { BinaryOp::LShr } else { BinaryOp::Shl }, left.unsigned_abs());
        if b.dice.chance(50) {
            let masked = with(b, BinaryOp::And, value, mask);
            return with(b, op, &masked, by.into());
        }
        let shifted = with(b, op, value, by.into());
        with(b, BinaryOp::And, &shifted, if left < 0 { mask >> by } else { mask << by })
    };
    let result = if by_halves {
        (0..pieces.ilog2()).map(|step| unit << step).fold(source, |value, span| {
            let even = low_mask(width) / ((1 << span) + 1);
            let (up, down) = (moved(b, &value, even, span as i32), moved(b, &value, even << span, -(span as i32)));
            b.binary(BinaryOp::Or, up, down)
        })
    } else {
        let distance = |piece: u32| (pieces as i32 - 1 - 2 * piece as i32) * unit as i32;
        let parts: Vec<Value> =
            (0..pieces).map(|piece| moved(b, &source, low_mask(unit) << (piece * unit), distance(piece))).collect();
        parts.into_iter().reduce(|all, part| b.binary(BinaryOp::Or, all, part))?
    };
    if b.dice.chance(50) {
        miss_narrowly(b, start);
    }
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Dice;
    use crate::swarm::Swarm;
    use crate::target::Target;
    use lockstep_ir::{Function, LlvmVersion, Module, Name};

    #[test]
    fn every_idiom_gives_valid_code() {
        let float = Type::Float(FloatKind::Float);
        for (section, idioms) in &LIBRARY.sections {
            let subject = if section.starts_with("int") { Type::Int(16) } else { float.clone() };
            let ty = if section.ends_with("test") { Type::BOOL } else { subject.clone() };
            for (index, seed) in (0..idioms.len()).flat_map(|index| (0..8).map(move |seed| (index, seed))) {
                let (mut module, dice) = (Module::default(), Dice::new(seed));
                let target = Target::of(&module, LlvmVersion::LATEST);
                let swarm = Swarm::of_odds(&[], &dice, &Default::default());
                let function = Function::new(Name::new("f"), ty.clone(), []);
                let mut b = Builder::new(&mut module, &target, &dice, swarm, function);
                let value = instantiate(&mut b, &idioms[index], subject.clone(), &ty, 0);
                assert!(value.is_some(), "idiom {index} of [{section}] gives nothing");
                b.pin(Inst::ret(value));
                let (module, function, _) = b.finish();
                module.add_function(function);
                assert_eq!(lockstep_ir::verify(module).map_err(|error| error.to_string()), Ok(()), "{module}");
            }
        }
    }
}
