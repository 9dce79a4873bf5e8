//! Values as bytes, and back.

use crate::Side;
use crate::machine::addresses::FOREIGN_BYTE;
use crate::machine::value::{any_poison, zero_bytes};
use crate::machine::{Kind, Lowered, Machine, NO_BLOCK, Scalar, Value};
use crate::term::{FALSE, Op, Source, Symbol};
use lockstep_ir::{Constant, ConstantKind, Type};

/// The largest value that is loaded or stored whole, and the largest initializer that is read.
pub const LARGEST_VALUE: u64 = 1 << 16;

/// Scalars that lie together without padding: one scalar, or a vector of lanes that are no whole bytes.
struct Cell {
    offset: usize,
    kind: Kind,
    lanes: u32,
}

impl Machine<'_, '_> {
    pub(in crate::machine) fn stored_size(&self, ty: &Type) -> Lowered<u32> {
        match self.layout.store_size(self.module, ty) {
            Some(size) if size <= LARGEST_VALUE => Ok(size as u32),
            _ => self.unsupported(format!("{ty} in memory")),
        }
    }

    fn stored_bits(&self, kind: Kind) -> u32 {
        if let Kind::Pointer(space) = kind { self.layout.pointer_bits(space) } else { kind.width() }
    }

    fn cells(&self, ty: &Type, offset: usize, cells: &mut Vec<Cell>) -> Lowered<()> {
        match self.module.resolve(ty) {
            Type::Array(length, element) => {
                let stride = self.size_of(element)? as usize;
                let length = if stride == 0 { 0 } else { *length as usize };
                (0..length).try_for_each(|index| self.cells(element, offset + index * stride, cells))
            }
            Type::Struct(structure) => structure.fields.iter().enumerate().try_for_each(|(index, field)| {
                let Some(within) = self.layout.field_offset(self.module, structure, index) else {
                    return self.unsupported(format!("{ty} in memory"));
                };
                self.cells(field, offset + within as usize, cells)
            }),
            ty => {
                let (kind, lanes) = (self.kinds(ty.scalar())?[0], ty.lanes().unwrap_or(1));
                match self.stored_bits(kind) {
                    bits if bits % 8 == 0 => cells.extend((0..lanes).map(|lane| Cell {
                        offset: offset + (lane * bits / 8) as usize,
                        kind,
                        lanes: 1,
                    })),
                    _ => cells.push(Cell { offset, kind, lanes }),
                }
                Ok(())
            }
        }
    }

    fn cells_of(&self, ty: &Type) -> Lowered<Vec<Cell>> {
        self.kinds(ty)?;
        let (mut cells, size) = (Vec::new(), self.stored_size(ty)? as usize);
        self.cells(ty, 0, &mut cells)?;
        let fits = cells
            .iter()
            .all(|cell| cell.offset + (cell.lanes * self.stored_bits(cell.kind)).div_ceil(8) as usize <= size);
        if fits { Ok(cells) } else { self.unsupported(format!("{ty} in memory")) }
    }

    pub(in crate::machine) fn encode(&mut self, ty: &Type, value: &[Scalar]) -> Lowered<Value> {
        let g = self.g;
        let mut bytes = vec![None; self.stored_size(ty)? as usize];
        let mut rest = value;
        for cell in self.cells_of(ty)? {
            let scalars;
            (scalars, rest) = rest.split_at(cell.lanes as usize);
            let bits = cell.lanes * self.stored_bits(cell.kind);
            if cell.lanes > 1 && self.side == Side::Target {
                let is_partly = g.and_not(any_poison(g, scalars), g.all(scalars.iter().map(|scalar| scalar.poison)));
                self.doubt_if(is_partly, "a store of lanes that are no whole bytes, some of them poison");
            }
            let whole = if cell.lanes == 1 {
                scalars[0].with_bits(g.resize(scalars[0].bits, bits))
            } else {
                self.regroup(scalars, bits)[0]
            };
            let padded = match bits.next_multiple_of(8) - bits {
                0 => whole.bits,
                // The extra bits are unspecified, so dropping a store of `undef` may leave any.
                extra if self.reads_strictly() && whole.has_undef(g) => g.concat(g.undef(extra), whole.bits),
                extra if self.is_replay() => g.resize(whole.bits, bits + extra),
                extra => g.concat(
                    g.input(Symbol { element: bits as u16, ..Symbol::int(Source::ExtraBits) }, extra, &[whole.bits]),
                    whole.bits,
                ),
            };
            for (slot, byte) in bytes[cell.offset..].iter_mut().zip(self.regroup(&[whole.with_bits(padded)], 8)) {
                *slot = Some(whole.with_bits(byte.bits));
            }
        }
        // The LangRef fills padding with `undef`; other validators, and some folds, take it for poison.
        let is_padding_poison = self.is_replay() && self.side == Side::Source;
        let padding = || Scalar::new(g.undef(8), g.bool(is_padding_poison));
        Ok(bytes.into_iter().map(|byte| byte.unwrap_or_else(padding)).collect())
    }

    pub(in crate::machine) fn decode(&mut self, ty: &Type, bytes: &[Scalar]) -> Lowered<Value> {
        let g = self.g;
        let mut value = Value::new();
        for cell in self.cells_of(ty)? {
            let bits = cell.lanes * self.stored_bits(cell.kind);
            let bytes = &bytes[cell.offset..][..bits.div_ceil(8) as usize];
            let whole = self.regroup(bytes, bits.next_multiple_of(8))[0];
            if let Kind::Pointer(space) = cell.kind {
                value.push(self.pointer_from_bytes(space, whole, bytes));
                continue;
            }
            for byte in bytes.iter().filter(|byte| byte.block != NO_BLOCK) {
                if self.stage.memory.cases(byte.block).iter().any(|case| self.stage.memory.is_stack(case.0)) {
                    return self.unsupported("a pointer to the stack that is loaded as a number");
                }
                self.doubt_if(
                    g.and_not(g.ne(byte.block, NO_BLOCK), byte.poison),
                    "a pointer that is loaded as a number",
                );
            }
            if !whole.has_undef(g) {
                self.doubt_if(
                    g.not(g.fits(whole.bits, bits, false)),
                    "a load of part of a byte that was stored as another type",
                );
            }
            value.extend(self.regroup(&[whole.with_bits(g.resize(whole.bits, bits))], cell.kind.width()));
        }
        Ok(value)
    }

    /// The stored pointer if every byte is of it, else what the number points into.
    fn pointer_from_bytes(&mut self, space: u32, number: Scalar, bytes: &[Scalar]) -> Scalar {
        let g = self.g;
        let first = bytes[0];
        let is_pointer = self.stage.memory.for_block(first.block, |leaf| g.bool(leaf != NO_BLOCK));
        let is_whole = g.and(is_pointer, g.all(bytes.iter().map(|byte| g.eq(byte.block, first.block))));
        let stored = Scalar { bits: g.resize_signed(number.bits, 64), poison: any_poison(g, bytes), ..first };
        if is_whole == crate::term::TRUE {
            return stored;
        } else if bytes.iter().any(|byte| matches!(g.node(byte.bits).op, Op::Undef(_))) && is_whole == FALSE {
            return Scalar { bits: stored.bits, ..self.undef(Kind::Pointer(space)) }.poisoned_if(g, stored.poison);
        }
        let is_mixed = g.and_not(g.any(bytes.iter().map(|byte| g.ne(byte.block, NO_BLOCK))), is_whole);
        self.doubt_if(is_mixed, "a pointer that is loaded from pieces of others");
        let is_foreign = g.all(bytes.iter().map(|byte| self.has_tag(byte.tags, FOREIGN_BYTE)));
        self.doubt_if(
            g.not(g.any([is_whole, is_foreign, number.poison, g.is_zero(number.bits)])),
            "a pointer that is loaded from a stored number",
        );
        Scalar::select(g, is_whole, stored, self.pointer_from_int(space, number))
    }

    /// The bytes of a global's initializer; none if it is too large to hold.
    pub(in crate::machine) fn initializer_bytes(&mut self, initializer: &Constant) -> Lowered<Option<Value>> {
        let Ok(size) = self.stored_size(initializer.ty()) else { return Ok(None) };
        if self.kinds(initializer.ty()).is_err() {
            return Ok(None);
        } else if *initializer.kind() == ConstantKind::Zero && !matches!(initializer.ty(), Type::Ptr(..)) {
            return Ok(Some(zero_bytes(self.g, size as usize)));
        }
        let value = self.constant(initializer)?;
        // An initializer serves both sides, so its `undef` must belong to neither.
        self.stage.choices.close(self.g, &value.iter().flat_map(|scalar| scalar.terms()).collect::<Vec<_>>());
        Ok(Some(self.encode(initializer.ty(), &value)?))
    }
}
