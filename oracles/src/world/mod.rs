//! Concrete environments: an answer to every question that a function can ask of its arguments, memory and callees.
//!
//! A world is a seed, so it answers consistently without storing anything, and perhaps some answers from a solver.

mod dice;
mod palette;

pub use dice::Dice;
pub use palette::Palette;

use crate::machine::block::{self, Block};
use crate::term::{Behaviour, Bits, Part, Source, Symbol, mask};
use palette::Flavour;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;

/// Each block owns this many address bits, and a pointer usually starts this far into its block.
const BLOCK_BITS: u32 = 16;
const USUAL_OFFSET: u64 = 0x4000;

/// The first worlds have plain values, so that the first witness found is an easy one to read.
pub const PLAIN_WORLDS: u64 = 6;

/// In this many worlds an object is poison as a whole or not at all. Every LLVM spreads one poison byte over a word when
/// it turns a `memcpy` into a load, and quick tests should not find that in each function.
const COARSE_WORLDS: u64 = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    pub symbol: Symbol,
    pub width: u32,
    pub operands: SmallVec<Bits, 3>,
}

#[derive(Clone)]
pub struct World {
    dice: Dice,
    palette: Rc<Palette>,
    flavour: Flavour,
    /// Out of 16: how often a value takes the world's own flavour, is poison, or repeats another.
    purity: u64,
    poison: u64,
    repeats: u64,
    /// Out of 16: how often callees use memory, and how often anything rare happens.
    activity: u64,
    mischief: u64,
    /// How many bytes of memory are poison together.
    poisoned_bytes: u64,
    has_aliases: bool,
    has_small_objects: bool,
    has_full_wave: bool,
    varies_choices: bool,
    pub answers: Rc<FxHashMap<Question, Bits>>,
}

impl World {
    pub fn new(palette: &Rc<Palette>, index: u64) -> Self {
        let dice = Dice::new(index);
        let is_wild = index >= 2 * PLAIN_WORLDS;
        let rate = |salt: u64, rates: &[u64]| if is_wild { dice.with(salt).pick(rates) } else { 0 };
        let flavour = match index / PLAIN_WORLDS {
            0 => Flavour::Plain,
            1 => Flavour::Small,
            _ => Flavour::ALL[index as usize % Flavour::ALL.len()],
        };
        Self {
            dice,
            palette: palette.clone(),
            flavour,
            purity: 16 - rate(1, &[0, 4, 8, 16]),
            poison: rate(2, &[0, 0, 0, 0, 2, 6]),
            repeats: rate(3, &[0, 0, 4, 12]),
            activity: dice.with(4).pick(&[0, 8, 16, 16]),
            mischief: rate(5, &[0, 0, 0, 3]),
            poisoned_bytes: if index < COARSE_WORLDS { 1 << BLOCK_BITS } else { dice.with(8).pick(&[1, 2, 4, 16]) },
            has_aliases: index % 3 == 2,
            has_small_objects: rate(6, &[0, 0, 0, 0, 1]) != 0,
            has_full_wave: index < PLAIN_WORLDS || dice.with(7).chance(10),
            varies_choices: index >= PLAIN_WORLDS && index % 2 == 1,
            answers: Rc::default(),
        }
    }

    /// A world whose numbers make loops run for dozens of iterations.
    pub fn with_long_trips(self) -> Self {
        Self { flavour: Flavour::Count, purity: 16, ..self }
    }

    /// A world in which every choice is zero, so that choices that have not been matched yet still look alike.
    pub fn with_fixed_choices(self) -> Self {
        Self { varies_choices: false, ..self }
    }

    pub fn with_answers(&self, answers: impl IntoIterator<Item = (Question, Bits)>) -> Self {
        Self { answers: Rc::new(answers.into_iter().collect()), varies_choices: false, ..self.clone() }
    }

    /// How a side chooses in this world.
    pub fn choice(&self, variable: u64, width: u32) -> Bits {
        if self.varies_choices {
            self.palette.value(self.dice.with(variable), Flavour::Random, width)
        } else {
            Bits::ZERO
        }
    }

    pub fn answer(&self, symbol: Symbol, width: u32, operands: &[Bits]) -> Bits {
        if !self.answers.is_empty()
            && let Some(answer) = self.answers.get(&Question { symbol, width, operands: operands.into() })
        {
            return answer.clone();
        }
        let operand = |index: usize| operands.get(index).map_or(0, Bits::low_word);
        let seed = self.dice.with_hash((symbol.source, symbol.element));
        let dice = seed.with(operand(0)).with(operand(1));
        let word = match (symbol.source, symbol.part) {
            (Source::Memory, part) => self.memory_byte(dice, part, operand(1), operand(2)),
            (_, Part::IsPoison) => dice.with(1).chance(self.poison).into(),
            (_, Part::IsUndef) => dice.with(2).chance(self.poison + self.mischief).into(),
            (Source::Owner, _) if operand(0) >> BLOCK_BITS == 0 => 1 + u64::from(symbol.element),
            (Source::Owner, _) => operand(0) >> BLOCK_BITS & mask(block::NUMBER_BITS),
            (_, Part::Block) => self.block(dice),
            (_, Part::Address) => self.address(dice, operand(1) as u32),
            (_, Part::Slot) => dice.with(3).pick(&[0, 0, 1, 2]),
            (Source::Argument(_) | Source::Result | Source::Approximation, part) => {
                return self.number(dice, part, width);
            }
            (Source::Enters, _) => (self.has_full_wave || dice.chance(9) || operand(0) == seed.below(2)).into(),
            (Source::Id { uniform: true, .. }, _) => dice.pick(&[0, 0, 1, 2, 3, 7, 31]),
            (Source::Id { .. }, _) if self.purity < 16 && self.has_aliases => dice.below(1 << seed.below(10)),
            (Source::Id { .. }, _) => seed.with(operand(1)).pick(&[0, 0, 0, 1, 5, 32, 64]) + operand(0),
            (Source::BlockStart, _) => start_of(operand(0) as u32),
            (Source::BlockSize, _) if self.has_small_objects => dice.pick(&[1, 2, 4, 8, 12, 16, 32, 64]),
            (Source::BlockSize, _) => (1 << BLOCK_BITS) - 64,
            (Source::BlockIsReadOnly | Source::AllocationFails, _) => dice.chance(self.mischief).into(),
            (Source::StackAddress, _) => (0x7000 + operand(0)) << BLOCK_BITS | dice.below(256),
            (Source::Does(Behaviour::Unwinds | Behaviour::Hangs | Behaviour::IsUndefined), _) => {
                dice.chance(self.mischief).into()
            }
            (Source::Does(_), _) => dice.chance(self.activity).into(),
            (Source::Probe, _) => dice.below(1 << dice.with(1).below(10)),
            (Source::CastOffset | Source::ExtraBits, _) => 0,
            (Source::Digest, _) => dice.with_hash(operands).word(),
            (Source::WaveSize | Source::DenormalMode | Source::LaneId, _) => dice.word(),
        };
        Bits::Small(word & mask(width))
    }

    fn number(&self, dice: Dice, part: Part, width: u32) -> Bits {
        let dice = if dice.with(4).chance(self.repeats) { self.dice.with(dice.with(5).below(2)) } else { dice };
        let flavour = if dice.with(6).chance(self.purity) { self.flavour } else { dice.with(7).pick(&Flavour::ALL) };
        match part {
            Part::Float(format) => Bits::Small(self.palette.float(dice, flavour, format)),
            _ => self.palette.value(dice, flavour, width),
        }
    }

    fn block(&self, dice: Dice) -> u64 {
        let anonymous = u64::from(block::FIRST_ANONYMOUS);
        match dice.with(8).below(16) {
            roll if roll < self.mischief => 1,
            0..8 if self.has_aliases && self.palette.globals > 0 => {
                u64::from(block::FIRST_GLOBAL) + dice.below(self.palette.globals)
            }
            _ if self.has_aliases => anonymous,
            _ => anonymous + dice.below(0x4000),
        }
    }

    fn address(&self, dice: Dice, block: u32) -> u64 {
        match Block::of(block) {
            Block::Null => 0,
            Block::Global(_) => start_of(block),
            _ if self.has_small_objects => {
                start_of(block).wrapping_add_signed(dice.with(9).pick(&[0, 0, 0, 0, -1, -4, 1, 4, 8]))
            }
            _ if self.has_aliases => {
                start_of(block) + USUAL_OFFSET + self.dice.with(9).pick(&[0, 4, 16, 64]) * dice.below(3)
            }
            _ if dice.with(9).chance(self.mischief) => start_of(block) + USUAL_OFFSET + dice.below(16),
            _ => start_of(block) + USUAL_OFFSET,
        }
    }

    /// Each block holds values of one of the types that the function loads.
    fn memory_byte(&self, dice: Dice, part: Part, block: u64, offset: u64) -> u64 {
        let (element, size) = self.palette.loaded(self.dice.with(block));
        let is_poison = dice.with(offset / self.poisoned_bytes).with(1).chance(self.poison.min(3));
        let dice = dice.with(offset / size);
        match (part, element) {
            (Part::IsPoison, _) => is_poison.into(),
            (_, (Part::Address, _)) => self.address(dice, self.block(dice) as u32) >> (offset % size * 8),
            (_, (part, width)) => self.number(dice, part, width).low_word() >> (offset % size * 8),
        }
    }
}

fn start_of(block: u32) -> u64 {
    let first = if block::is_private(block) { 0x5000 } else { 0 };
    (first + u64::from(block::number(block))) << BLOCK_BITS
}
