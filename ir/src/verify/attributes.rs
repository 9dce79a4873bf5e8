use super::operations::alignment;
use super::types::holds_floats;
use super::{Check, Verifier};
use crate::attribute_table::{Subject, subject};
use crate::{Attr, Attrs, BigUint, Type};

const EXCLUSIVE_WORDS: [[&str; 2]; 5] = [
    ["signext", "zeroext"],
    ["readnone", "readonly"],
    ["readnone", "writeonly"],
    ["readonly", "writeonly"],
    ["noinline", "alwaysinline"],
];

#[derive(Clone, Copy)]
pub(crate) enum Position<'a> {
    Function,
    Result(&'a Type),
    Parameter(&'a Type),
}

impl Verifier<'_> {
    /// The attributes of a function or a call.
    pub(super) fn signature_attrs<'t>(
        &mut self,
        attrs: &Attrs,
        (result, result_attrs): (&Type, &Attrs),
        params: impl IntoIterator<Item = (&'t Type, &'t Attrs)>,
    ) -> Check {
        self.attrs(attrs, Position::Function)?;
        self.attrs(result_attrs, Position::Result(result))?;
        let mut has_returned = false;
        for (ty, attrs) in params {
            self.attrs(attrs, Position::Parameter(ty))?;
            if attrs.has("returned") {
                require!(!std::mem::replace(&mut has_returned, true), "only one parameter can be `returned`");
                // LLVM also lets vectors of one size stand for each other.
                let fits = ty.matches(result) || ty.is_vector() && result.is_vector();
                require!(fits, "a parameter of type {ty} cannot be `returned` as {result}");
            }
        }
        Ok(())
    }

    fn attrs(&mut self, attrs: &Attrs, position: Position) -> Check {
        if attrs.is_empty() {
            return Ok(());
        }
        for attr in attrs.iter() {
            if let Some(word) = attr.keyword() {
                placement(word, position)?;
            }
            self.attr_arguments(attr, position)?;
        }
        match EXCLUSIVE_WORDS.iter().find(|words| words.iter().all(|word| attrs.has(word))) {
            Some([first, second]) => Err(format!("`{first}` and `{second}` exclude each other")),
            None => Ok(()),
        }
    }

    fn attr_arguments(&mut self, attr: &Attr, position: Position) -> Check {
        match (attr, position) {
            (Attr::Align(align), _) => alignment(Some(*align))?,
            (Attr::Dereferenceable(bytes) | Attr::DereferenceableOrNull(bytes), _) => {
                require!(*bytes > 0, "0 bytes cannot be dereferenceable")
            }
            (Attr::Typed(word, ty), _) if word == "elementtype" || word == "sret" => self.ty(ty)?,
            (Attr::Typed(_, ty), _) => self.sized(ty)?,
            (Attr::Range { width, low, high }, Position::Result(ty) | Position::Parameter(ty)) => {
                require!(ty.int_width() == Some(*width), "a range of i{width} does not apply to {ty}");
                require!(low.bits().max(high.bits()) <= (*width).into(), "the bounds of a range must fit i{width}");
                require!(low != high || *low == BigUint::ZERO, "the bounds of a range must differ, unless both are 0");
            }
            (Attr::NoFpClass(mask), _) => {
                require!((1..0x400).contains(mask), "the mask of `nofpclass` is out of range")
            }
            (Attr::Initializes(ranges), _) => {
                let ascends =
                    ranges.iter().flat_map(|&(start, end)| [start, end]).is_sorted_by(|left, right| left < right);
                require!(ascends && !ranges.is_empty(), "the ranges of `initializes` must ascend and lie apart");
            }
            _ => {}
        }
        Ok(())
    }
}

pub(crate) fn placement(word: &str, position: Position) -> Check {
    let Some(subject) = subject(word) else { return Ok(()) };
    let (ty, is_parameter) = match position {
        Position::Result(ty) => (ty, false),
        Position::Parameter(ty) => (ty, true),
        Position::Function => {
            let fits = matches!(subject, Subject::Anything | Subject::Function | Subject::FunctionOrPointer);
            require!(fits, "`{word}` does not apply to a function");
            return Ok(());
        }
    };
    let fits = match subject {
        Subject::Anything => true,
        Subject::Function => false,
        Subject::Value => *ty != Type::Void || word != "noundef",
        Subject::Parameter => is_parameter,
        Subject::Integer => ty.int_width().is_some(),
        Subject::Float => holds_floats(ty),
        Subject::Pointer => ty.address_space().is_some(),
        Subject::PointerParameter | Subject::FunctionOrPointer => is_parameter && matches!(ty, Type::Ptr(..)),
    };
    require!(fits, "`{word}` does not apply to a {} of type {ty}", if is_parameter { "parameter" } else { "result" });
    Ok(())
}
