//! Types and values, kept apart from the oracle's own.

use lockstep_ir::{Constant, ConstantKind};
use num_bigint::{BigInt, BigUint};
use num_traits::One;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rustc_apfloat::{Float, FloatConvert, ieee};
use std::fmt;

/// The bits of each lane; none for poison.
pub type Value = Vec<Option<BigUint>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Half,
    BFloat,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Int(u32),
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub element: Element,
    /// None for a scalar.
    pub lanes: Option<usize>,
}

/// Evaluates an expression with `$float` naming the format's software implementation.
macro_rules! with_format {
    ($format:expr, $float:ident => $result:expr) => {
        match $format {
            Format::Half => with_format!(@ Half, $float, $result),
            Format::BFloat => with_format!(@ BFloat, $float, $result),
            Format::Float => with_format!(@ Single, $float, $result),
            Format::Double => with_format!(@ Double, $float, $result),
        }
    };
    (@ $name:ident, $float:ident, $result:expr) => {{
        type $float = rustc_apfloat::ieee::$name;
        $result
    }};
}
pub(super) use with_format;

impl Format {
    pub fn width(self) -> u32 {
        with_format!(self, F => F::BITS as u32)
    }

    fn fraction_bits(self) -> u32 {
        with_format!(self, F => F::PRECISION as u32 - 1)
    }

    pub fn nearest(self, number: f64) -> BigUint {
        let number = ieee::Double::from_bits(number.to_bits().into());
        with_format!(self, F => FloatConvert::<F>::convert(number, &mut false).value.to_bits().into())
    }
}

impl Element {
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
        }
    }

    pub fn sign_bit(self) -> BigUint {
        BigUint::one() << (self.width() - 1)
    }

    pub fn wrap(self, number: BigInt) -> BigUint {
        (number & ((BigInt::one() << self.width()) - 1u8)).into_parts().1
    }

    pub fn integer(self, bits: &BigUint, signed: bool) -> BigInt {
        let is_negative = signed && *bits >= self.sign_bit();
        BigInt::from(bits.clone()) - (BigInt::from(u8::from(is_negative)) << self.width())
    }

    /// A float's exact value; zero for an integer.
    pub fn number(self, bits: &BigUint) -> f64 {
        let Self::Float(format) = self else { return 0.0 };
        let bits = bits.try_into().unwrap();
        let double: ieee::Double = with_format!(format, F => F::from_bits(bits).convert(&mut false).value);
        f64::from_bits(double.to_bits() as u64)
    }

    pub fn is_nan(self, bits: &BigUint) -> bool {
        self.number(bits).is_nan()
    }

    pub fn is_signalling(self, bits: &BigUint) -> bool {
        matches!(self, Self::Float(format) if self.is_nan(bits) && !bits.bit((format.fraction_bits() - 1).into()))
    }

    fn literal(self, lane: &Option<BigUint>) -> String {
        let Some(bits) = lane else { return "poison".into() };
        match self {
            Self::Int(1) => bits.is_one().to_string(),
            Self::Int(_) => self.integer(bits, true).to_string(),
            Self::Float(Format::Half) => format!("0xH{bits:04X}"),
            Self::Float(Format::BFloat) => format!("0xR{bits:04X}"),
            // Converting would quiet it.
            Self::Float(Format::Float) if self.is_nan(bits) => {
                let bits = u64::try_from(bits).unwrap();
                format!("0x{:016X}", bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
            }
            Self::Float(Format::Float) => format!("0x{:016X}", self.number(bits).to_bits()),
            Self::Float(Format::Double) => format!("0x{bits:016X}"),
        }
    }

    /// Mostly values at which operations change their behaviour.
    fn random(self, rng: &mut impl Rng) -> BigUint {
        let width = self.width();
        let any: BigInt = BigInt::from(rng.random::<u128>()) << 64u32 | BigInt::from(rng.random::<u64>());
        let nudge: i32 = rng.random_range(-1..=1);
        let Self::Float(format) = self else {
            let power = |rng: &mut dyn Rng| BigInt::one() << rng.random_range(0..width);
            return self.wrap(match rng.random_range(0..8) {
                0 => BigInt::from(nudge),
                1 => BigInt::from(self.sign_bit()) + nudge,
                2 => rng.random_range(0..=width).into(),
                3 => power(rng) + nudge,
                4 => -power(rng) + nudge,
                // A tie, or nearly one, for a conversion to some float format.
                5 => {
                    let high = power(rng);
                    (&high >> *[8u32, 11, 24, 53].choose(rng).unwrap()) + high + nudge
                }
                6 => BigInt::from(self.wrap(any)) >> rng.random_range(0..width),
                _ => any,
            });
        };
        let near = |number: f64| BigInt::from(format.nearest(number));
        let fraction: BigInt = &any & ((BigInt::one() << format.fraction_bits()) - 1);
        let magnitude = match rng.random_range(0..10) {
            0 => near(*[0.0, 0.0, 1.0, f64::INFINITY, f64::NAN].choose(rng).unwrap()),
            1 => near(f64::INFINITY) + [fraction, nudge.into()].choose(rng).unwrap(),
            2 => [fraction, 1.into(), (BigInt::one() << format.fraction_bits()) + nudge].choose(rng).unwrap().clone(),
            3 => near(f64::from(rng.random_range(1..12)) / 2.0) + nudge,
            4 => near(2f64.powi(*[0, 1, 4, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128].choose(rng).unwrap())) + nudge,
            5 => near(1.0 + 0.5f64.powi(*[8, 11, 24].choose(rng).unwrap())) + nudge,
            6..9 => near(2f64.powi(rng.random_range(-6..12))) + fraction,
            _ => any,
        };
        self.wrap(magnitude) ^ (self.sign_bit() * u8::from(rng.random_bool(0.4)))
    }
}

impl Shape {
    pub fn scalar(element: Element) -> Self {
        Self { element, lanes: None }
    }

    pub fn vector(lanes: usize, element: Element) -> Self {
        Self { element, lanes: Some(lanes) }
    }

    pub fn of(self, element: Element) -> Self {
        Self { element, ..self }
    }

    pub fn count(self) -> usize {
        self.lanes.unwrap_or(1)
    }

    pub fn bits(self) -> usize {
        self.count() * self.element.width() as usize
    }

    pub fn literal(self, value: &Value) -> String {
        if self.lanes.is_none() {
            return self.element.literal(&value[0]);
        }
        let lanes: Vec<_> =
            value.iter().map(|lane| format!("{} {}", self.element, self.element.literal(lane))).collect();
        format!("<{}>", lanes.join(", "))
    }

    /// The value as one little-endian integer, with zeros for poison.
    pub fn pack(self, value: &Value) -> BigUint {
        value
            .iter()
            .rev()
            .fold(BigUint::ZERO, |all, lane| all << self.element.width() | lane.clone().unwrap_or_default())
    }

    pub fn unpack(self, all: &BigUint) -> Value {
        let lane = |lane: usize| Some(self.element.wrap((all >> (lane * self.element.width() as usize)).into()));
        (0..self.count()).map(lane).collect()
    }

    /// Reads a cell of a trace.
    pub fn parse_shown(self, cell: &str) -> Value {
        let lane = |text: &str| match (text, text.split_once("(0x")) {
            ("poison", _) => None,
            ("true" | "false", _) => Some(u8::from(text == "true").into()),
            (_, Some((_, hex))) => Some(BigUint::parse_bytes(hex.trim_end_matches(')').as_bytes(), 16).unwrap()),
            _ => Some(self.element.wrap(text.parse().unwrap_or_else(|_| panic!("{cell} is no {self}")))),
        };
        cell.trim_matches(['<', '>']).split(", ").map(lane).collect()
    }

    /// None if some lane is neither a number nor poison.
    pub fn read(self, constant: &Constant) -> Option<Value> {
        let lane = |lane: usize| {
            let scalar = if self.lanes.is_some() { constant.lane(lane as u32)? } else { constant.clone() };
            match scalar.kind() {
                ConstantKind::Int(bits) => Some(Some(bits.clone())),
                ConstantKind::Float(bits) => Some(Some((*bits).into())),
                ConstantKind::Poison => Some(None),
                _ => None,
            }
        };
        (0..self.count()).map(lane).collect()
    }
}

/// Now and then an operand repeats the one before it, or its negation.
pub fn random_operands(rng: &mut impl Rng, shapes: &[Shape], has_poison: bool) -> Vec<Value> {
    let mut operands: Vec<Value> = Vec::new();
    for (position, shape) in shapes.iter().enumerate() {
        let earlier = operands.last().filter(|_| shapes[position - 1] == *shape);
        let lane = |lane: usize| match (rng.random_range(0..12), earlier.and_then(|value| value[lane].clone())) {
            (0..4, _) if has_poison => None,
            (4, Some(bits)) => Some(bits),
            (5, Some(bits)) => Some(bits ^ shape.element.sign_bit()),
            _ => Some(shape.element.random(rng)),
        };
        operands.push((0..shape.count()).map(lane).collect());
    }
    operands
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Float(format) => f.write_str(&format!("{format:?}").to_lowercase()),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            Some(lanes) => write!(f, "<{lanes} x {}>", self.element),
            None => self.element.fmt(f),
        }
    }
}
