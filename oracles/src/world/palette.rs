//! The numbers that are worth trying on a pair of functions.

use super::Dice;
use crate::Side;
use crate::scene::Scene;
use crate::term::float::Format;
use crate::term::{Bits, Part, mask};
use lockstep_ir::{Constant, ConstantKind, Op, Type, Value};
use num_bigint::{BigInt, BigUint};

#[derive(Default)]
pub struct Palette {
    /// The functions' own constants; integers are sign-extended.
    ints: Vec<u64>,
    floats: Vec<f64>,
    /// What the functions load, each with its width.
    loaded: Vec<(Part, u32)>,
    pub globals: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    /// Small positive numbers.
    Plain,
    /// Small numbers of either sign, and zero.
    Small,
    /// The limits of the type and powers of two.
    Boundary,
    /// At or beside a constant of the functions.
    Nearby,
    Random,
    /// Random, but of any magnitude alike.
    Scaled,
    /// A trip count of some dozens.
    Count,
    Address,
}

impl Flavour {
    pub const ALL: [Self; 11] = [
        Self::Small,
        Self::Boundary,
        Self::Nearby,
        Self::Random,
        Self::Scaled,
        Self::Plain,
        Self::Boundary,
        Self::Nearby,
        Self::Address,
        Self::Small,
        Self::Random,
    ];
}

impl Palette {
    pub fn of(scene: &Scene) -> Self {
        let mut palette = Self { globals: scene.globals.len() as u64, ..Self::default() };
        for program in [Side::Source, Side::Target].map(|side| scene.program(side)) {
            for (_, inst) in program.reach.functions.iter().flat_map(|function| function.instructions()) {
                inst.operands.iter().filter_map(Value::as_const).for_each(|constant| palette.add(constant));
                let loaded = match inst.ty.scalar() {
                    Type::Int(width) => (Part::Int, (*width).min(64)),
                    Type::Float(kind) => {
                        Format::of(*kind).map_or((Part::Int, 64), |format| (Part::Float(format), format.width()))
                    }
                    Type::Ptr(space, _) => (Part::Address, program.layout.pointer_bits(*space).min(64)),
                    _ => continue,
                };
                if matches!(inst.op, Op::Load(_)) && !palette.loaded.contains(&loaded) {
                    palette.loaded.push(loaded);
                }
            }
        }
        palette.ints.sort_unstable();
        palette.ints.dedup();
        palette
    }

    pub fn of_numbers(numbers: impl Iterator<Item = u64>) -> Self {
        Self { ints: numbers.collect(), ..Self::default() }
    }

    fn add(&mut self, constant: &Constant) {
        match (constant.kind(), constant.ty()) {
            (ConstantKind::Int(_), &Type::Int(width)) => {
                let unused = 64 - width.min(64);
                self.ints.extend(constant.as_u64().map(|bits| ((bits << unused) as i64 >> unused) as u64));
            }
            (ConstantKind::Float(bits), &Type::Float(kind)) => {
                self.floats.extend(Format::of(kind).map(|format| format.decode(*bits as u64)))
            }
            _ => constant.parts().iter().for_each(|part| self.add(part)),
        }
    }

    /// A type to fill memory with, and its size in bytes.
    pub fn loaded(&self, dice: Dice) -> ((Part, u32), u64) {
        let (part, width) = if self.loaded.is_empty() { (Part::Int, 32) } else { dice.pick(&self.loaded) };
        ((part, width), u64::from(width.div_ceil(8).next_power_of_two()))
    }

    /// A value for a variable of unknown type. Conditions lean one way or the other with the trial.
    pub fn any_value(&self, dice: Dice, width: u32, trial: u64) -> Bits {
        let flavour = if dice.with(10).chance(8) {
            Flavour::ALL[trial as usize % Flavour::ALL.len()]
        } else {
            dice.with(11).pick(&Flavour::ALL)
        };
        let format = dice.with(12).pick(&Format::ALL);
        match width {
            1 => dice.chance([8, 2, 14, 0][trial as usize % 4]).into(),
            _ if format.width() == width => Bits::Small(self.float(dice, flavour, format)),
            _ if dice.with(13).chance(2) => self.value(Dice::new(trial), flavour, width),
            _ => self.value(dice, flavour, width),
        }
    }

    pub fn value(&self, dice: Dice, flavour: Flavour, width: u32) -> Bits {
        let nudge = dice.with(20).pick(&[0, 0, 0, 1, -1]);
        let small = |value: i64| {
            if width <= 64 { Bits::Small(value as u64 & mask(width)) } else { Bits::wrapping(width, value.into()) }
        };
        let random = || {
            BigUint::new((0..u64::from(width.div_ceil(32))).map(|digit| dice.with(30 + digit).word() as u32).collect())
        };
        match flavour {
            _ if width == 1 => dice.with(21).chance(8).into(),
            Flavour::Plain => small(1 + dice.below(7) as i64),
            Flavour::Small => small(dice.pick(&[0, 0, 1, 1, 2, 3, 4, 5, 8, -1, -1, -2, -3])),
            Flavour::Count => small(8 + dice.below(63) as i64),
            Flavour::Address => {
                small(0x1000_4000 + ((dice.below(3) as i64) << 16) + 16 * dice.with(22).below(4) as i64)
            }
            Flavour::Nearby if !self.ints.is_empty() => {
                let constant = dice.pick(&self.ints) as i64;
                small(
                    dice.with(23)
                        .pick(&[constant, constant, constant, constant.wrapping_neg(), !constant])
                        .wrapping_add(nudge),
                )
            }
            Flavour::Boundary | Flavour::Nearby => {
                let power = dice.pick(&[
                    width - 1,
                    width - 1,
                    width,
                    width - 2,
                    width / 2,
                    dice.with(24).below(width.into()) as u32,
                ]);
                match width {
                    ..=64 => small(
                        (1i64.checked_shl(power).unwrap_or(0))
                            .wrapping_add(nudge)
                            .wrapping_mul(dice.with(25).pick(&[1, 1, -1])),
                    ),
                    _ => Bits::wrapping(width, (BigInt::from(1) << power) + nudge),
                }
            }
            Flavour::Random if width <= 64 => small(dice.word() as i64),
            Flavour::Scaled if width <= 64 => {
                small(dice.word() as i64 >> (64 - width + dice.with(26).below(width.into()) as u32))
            }
            Flavour::Random | Flavour::Scaled => Bits::wrapping(width, random().into()),
        }
    }

    pub fn float(&self, dice: Dice, flavour: Flavour, format: Format) -> u64 {
        let sign = if dice.with(40).chance(8) { format.sign_bit() } else { 0 };
        let nudged = |bits: u64| bits.wrapping_add_signed(dice.with(41).pick(&[0, 0, 0, 1, -1])) & mask(format.width());
        let (infinity, normal) = (format.infinity(), format.smallest_normal());
        match flavour {
            Flavour::Plain | Flavour::Count | Flavour::Address => {
                format.encode(dice.pick(&[1.0, 2.0, 3.0, 0.5, 1.5, 4.0, 2.5, 10.0]))
            }
            Flavour::Small => sign | format.encode(dice.pick(&[0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 0.1, 3.0, 7.25, 100.0])),
            Flavour::Nearby if !self.floats.is_empty() && dice.with(42).chance(12) => {
                nudged(format.encode(dice.pick(&self.floats))) ^ (sign & dice.with(43).word())
            }
            Flavour::Nearby => {
                sign | nudged(format.encode(
                    dice.pick(
                        &[7, 8, 11, 15, 16, 24, 31, 32, 63, 64, -14, -24, 127, 128].map(|power| 2f64.powi(power)),
                    ),
                ))
            }
            Flavour::Boundary => {
                let payload = dice.with(44).word() & (format.quiet_bit() - 1) | 1;
                sign | dice.pick(&[
                    0,
                    0,
                    infinity,
                    infinity,
                    format.nan(),
                    format.nan() | payload,
                    infinity | payload,
                    1,
                    normal - 1,
                    normal,
                    infinity - 1,
                ])
            }
            Flavour::Random => dice.word() & mask(format.width()),
            Flavour::Scaled => {
                sign | format
                    .encode((1.0 + dice.word() as f64 / 2f64.powi(64)) * 2f64.powi(dice.with(45).below(24) as i32 - 8))
            }
        }
    }
}
