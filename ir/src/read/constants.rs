use super::cursor::fail;
use super::lexer::{Kind, Token, unescape};
use super::{Parsed, Reader, literals};
use crate::{Constant, ConstantExpr, ConstantKind, InRange, Op, Type};
use rustc_hash::FxHashMap;

/// The constants that are one token, by type and spelling, so that each is built once.
pub(super) type Shared<'a> = FxHashMap<(Type, Kind, &'a str), Constant>;

/// Whether a keyword begins a value and is no instruction.
pub(super) fn starts_value(word: &str) -> bool {
    matches!(word, "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "c" | "asm")
        || matches!(word, "splat" | "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth")
        || is_hex_integer(word)
}

fn is_hex_integer(word: &str) -> bool {
    word.starts_with("u0x") || word.starts_with("s0x")
}

impl<'a> Reader<'a> {
    pub(super) fn typed_constant(&mut self) -> Parsed<Constant> {
        let ty = self.ty()?;
        self.constant(&ty)
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Parsed<Constant> {
        let is_single = match self.token.kind {
            Kind::Integer | Kind::Float | Kind::Global => true,
            _ if self.is_argument && matches!(self.word(), "inf" | "-inf" | "+inf" | "nan" | "-nan") => true,
            _ => {
                let word = self.word();
                matches!(word, "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer")
                    || is_hex_integer(word)
            }
        };
        if !is_single {
            return self.nested(|reader| reader.compound_constant(ty));
        }
        let token = self.advance();
        let key = (ty.clone(), token.kind, token.text);
        if let Some(known) = self.constants.get(&key) {
            return Ok(known.clone());
        }
        let Some(constant) = self.single_constant(ty, token) else {
            let text = &token.text[..token.text.len().min(if token.kind == Kind::Global { 0 } else { 40 })];
            return fail(
                token.offset,
                match ty {
                    _ if token.kind == Kind::Global => format!("@{} is a pointer, but is used as {ty}", token.text),
                    Type::Float(_) if token.kind == Kind::Float => {
                        format!("`{text}` is not exactly a value of type {ty}")
                    }
                    _ => format!("`{text}` is not a value of type {ty}"),
                },
            );
        };
        self.constants.insert(key, constant.clone());
        Ok(constant)
    }

    fn single_constant(&mut self, ty: &Type, token: Token<'a>) -> Option<Constant> {
        match (token.text, ty) {
            (_, Type::Ptr(..)) if token.kind == Kind::Global => {
                Some(self.reference(ty, ConstantKind::Global(token.name()), token))
            }
            _ if token.kind == Kind::Global => None,
            (_, Type::Void | Type::Label | Type::Metadata | Type::Function(_)) => None,
            ("undef", _) => Some(Constant::undef(ty.clone())),
            ("poison", _) => Some(Constant::poison(ty.clone())),
            ("zeroinitializer", _) | ("null", Type::Ptr(..)) | ("none", Type::Token) => {
                Some(Constant::zero(ty.clone()))
            }
            ("true" | "false", Type::Int(1)) => Some(Constant::bool(token.text == "true")),
            (text, &Type::Int(width)) => literals::integer(text)
                .filter(|value| !self.is_argument || literals::fits(value, width))
                .map(|value| Constant::int(width, value)),
            (text, &Type::Float(kind)) if self.is_argument && !text.starts_with("0x") => {
                literals::nearest_float(kind, text)
            }
            (text, &Type::Float(kind)) => literals::float(kind, text),
            _ => None,
        }
    }

    /// A constant that names a global, which may be defined later.
    fn reference(&mut self, ty: &Type, kind: ConstantKind, token: Token<'a>) -> Constant {
        let constant = Constant::new(ty.clone(), kind);
        self.pending.references.push((constant.clone(), token.offset));
        constant
    }

    fn compound_constant(&mut self, ty: &Type) -> Parsed<Constant> {
        let start = self.token;
        let kind = match self.word() {
            _ if self.at(b'<') || self.at(b'[') || self.at(b'{') => self.aggregate(ty)?,
            "c" | "splat" | "ptrauth" => match self.advance().text {
                "c" => ConstantKind::Bytes(unescape(self.expect(Kind::String)?.text)),
                "splat" => ConstantKind::Splat(self.parenthesized(Self::typed_constant)?),
                _ => {
                    self.require(b'(')?;
                    ConstantKind::PtrAuth(self.list_until(b')', Self::typed_constant)?)
                }
            },
            "blockaddress" | "dso_local_equivalent" | "no_cfi" => {
                let kind = match self.advance().text {
                    "blockaddress" => self.parenthesized(|reader| {
                        let function = reader.expect(Kind::Global)?.name();
                        reader.require(b',')?;
                        Ok(ConstantKind::BlockAddress(function, reader.expect(Kind::Local)?.name()))
                    })?,
                    "no_cfi" => ConstantKind::NoCfi(self.expect(Kind::Global)?.name()),
                    _ => ConstantKind::DsoLocalEquivalent(self.expect(Kind::Global)?.name()),
                };
                return Ok(self.reference(ty, kind, start));
            }
            _ => {
                let (expr, actual) = self.expression()?;
                if let Some(actual) = actual {
                    self.agree(&actual, ty, start.offset, || "this expression".into())?;
                }
                ConstantKind::Expr(expr)
            }
        };
        Ok(Constant::new(ty.clone(), kind))
    }

    fn aggregate(&mut self, ty: &Type) -> Parsed<ConstantKind> {
        let open = self.advance();
        let packed = open.text == "<" && self.eat(b'{');
        let (close, fits) = match (open.text, self.module.resolve(ty)) {
            ("[", resolved) => (b']', matches!(resolved, Type::Array(..))),
            ("<", resolved) if !packed => (b'>', matches!(resolved, Type::Vector(..))),
            (_, Type::Struct(structure)) => (b'}', structure.packed == packed),
            (_, resolved) => (b'}', matches!(resolved, Type::Named(_))),
        };
        if !fits {
            return fail(open.offset, format!("a constant of type {ty} cannot start with `{}`", open.text));
        }
        let elements = self.list_until(close, Self::typed_constant)?;
        if packed {
            self.require(b'>')?;
        }
        Ok(ConstantKind::Aggregate(elements))
    }

    /// A constant expression, and its type if it is a cast.
    pub(super) fn expression(&mut self) -> Parsed<(ConstantExpr, Option<Type>)> {
        let Some(mut op) = super::instructions::value_op(self.word()) else { return self.expected("a value") };
        self.advance();
        let flags = self.flags();
        self.predicate(&mut op)?;
        let (mut operands, mut in_range, mut ty) = (Vec::new(), None, None);
        if self.eat_word("inrange") {
            in_range = Some(InRange::Bytes(self.raw_arguments()?.into()));
        }
        self.require(b'(')?;
        if let Op::GetElementPtr(source) = &mut op {
            *source = self.ty()?;
            self.require(b',')?;
        }
        self.each_until(b')', |reader| {
            match &mut op {
                Op::ExtractValue(path) | Op::InsertValue(path) if reader.token.kind == Kind::Integer => {
                    return reader.number().map(|index| path.push(index));
                }
                Op::GetElementPtr(_) if reader.eat_word("inrange") => in_range = Some(InRange::Operand(operands.len())),
                _ => {}
            }
            operands.push(reader.typed_constant()?);
            if let Op::Cast(_) = op {
                reader.require_word("to")?;
                ty = Some(reader.ty()?);
            }
            Ok(())
        })?;
        Ok((ConstantExpr { op, flags, operands, in_range }, ty))
    }
}
