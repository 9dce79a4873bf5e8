use super::cursor::{fail, too_deep};
use super::lexer::{Kind, Token};
use super::{Parsed, Pointers, Reader, Stop};
use crate::{FunctionType, Name, StructType, TargetType, Type, limits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use std::sync::Arc;

/// Equal types share their parts, which saves memory and makes comparing them quick.
#[derive(Default)]
pub(super) struct Types {
    elements: FxHashSet<Arc<Type>>,
    structs: FxHashSet<Arc<StructType>>,
    pub signatures: FxHashSet<Arc<FunctionType>>,
    /// Names for types that are no structs. They are replaced by what they stand for.
    aliases: FxHashMap<Name, (Type, u32)>,
    /// The height of the tallest type read since this was reset.
    height: u32,
}

pub(super) fn share<T: Eq + Hash>(known: &mut FxHashSet<Arc<T>>, value: T) -> Arc<T> {
    known.get(&value).cloned().unwrap_or_else(|| {
        let shared = Arc::new(value);
        known.insert(shared.clone());
        shared
    })
}

/// The type that a keyword alone stands for.
fn simple_type(word: &str) -> Option<Type> {
    if let Some(width) = word.strip_prefix('i').filter(|width| width.starts_with(|first: char| first.is_ascii_digit()))
    {
        return Some(Type::Int(width.parse().unwrap_or(u32::MAX)));
    }
    Some(match word {
        "void" => Type::Void,
        "label" => Type::Label,
        "token" => Type::Token,
        "metadata" => Type::Metadata,
        "x86_amx" => Type::X86Amx,
        "x86_mmx" => Type::X86Mmx,
        _ => Type::Float(word.parse().ok()?),
    })
}

pub(super) fn starts_type(word: &str) -> bool {
    word == "ptr" || word == "target" || simple_type(word).is_some()
}

impl<'a> Reader<'a> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let (offset, siblings) = (self.token.offset, std::mem::take(&mut self.types.height));
        let mut ty = self.base_type()?;
        loop {
            self.types.height += 1;
            if self.types.height > limits::MAX_NESTING {
                return too_deep(offset);
            }
            ty = match self.token.kind {
                Kind::Punctuation(b'*') => self.typed_pointer(ty, 0)?,
                Kind::Word if self.token.text == "addrspace" => {
                    let space = self.address_space()?.unwrap_or(0);
                    self.typed_pointer(ty, space)?
                }
                Kind::Punctuation(b'(') => self.nested(|reader| reader.function_type(ty))?,
                _ => break,
            };
        }
        self.types.height = self.types.height.max(siblings);
        Ok(ty)
    }

    /// `addrspace(N)`, if it comes next.
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|reader| {
            let space = match reader.token.text {
                "\"A\"" => reader.layout.alloca_space,
                "\"G\"" => reader.layout.globals_space,
                "\"P\"" => reader.layout.program_space,
                _ => return reader.number().map(Some),
            };
            reader.advance();
            Ok(Some(space))
        })
    }

    /// A pointer of the kind that the module uses.
    pub(super) fn pointer_to(&mut self, pointee: &Type, space: u32) -> Type {
        Type::Ptr(space, (self.pointers == Pointers::Typed).then(|| share(&mut self.types.elements, pointee.clone())))
    }

    pub(super) fn shaped_like(&mut self, shape: &Type, scalar: Type) -> Type {
        match *shape {
            Type::Vector(lanes, _) => Type::Vector(lanes, share(&mut self.types.elements, scalar)),
            _ => shape.with_scalar(scalar),
        }
    }

    /// Checks that a value has the type that its use states.
    pub(super) fn agree(&self, actual: &Type, stated: &Type, offset: u32, what: impl Fn() -> String) -> Parsed<()> {
        if actual == stated {
            Ok(())
        } else if !actual.matches(stated) {
            fail(offset, format!("{} has type {actual}, but is used as {stated}", what()))
        } else if self.pointers == Pointers::Typed {
            Err(Box::new(Stop::Restart(Pointers::Opaque)))
        } else {
            Ok(())
        }
    }

    /// What follows `%name =`.
    pub(super) fn type_definition(&mut self, token: Token<'a>) -> Parsed<()> {
        let name = token.name();
        self.require_word("type")?;
        if self.module.types.contains_key(&name) || self.types.aliases.contains_key(&name) {
            return fail(token.offset, format!("the type %{name} is defined twice"));
        }
        self.types.height = 0;
        match (!self.eat_word("opaque")).then(|| self.ty()).transpose()? {
            body @ (None | Some(Type::Struct(_))) => _ = self.module.types.insert(name, body),
            Some(_) if self.pending.types.contains_key(&name) => {
                return fail(token.offset, format!("%{name} is no struct, so it must be defined before it is used"));
            }
            // Aliases of aliases could otherwise describe an exponentially large type.
            Some(ty) if !fits_within(&ty, &mut { limits::MAX_NESTING }) => return too_deep(token.offset),
            Some(ty) => _ = self.types.aliases.insert(name, (ty, self.types.height - 1)),
        }
        Ok(())
    }

    fn base_type(&mut self) -> Parsed<Type> {
        let token = self.token;
        if token.kind == Kind::Word {
            match simple_type(token.text) {
                Some(Type::Int(width)) if !(1..=limits::MAX_INT_WIDTH).contains(&width) => {
                    return fail(
                        token.offset,
                        format!("an integer's width must be from 1 to the limit of {}", limits::MAX_INT_WIDTH),
                    );
                }
                Some(ty) => {
                    self.advance();
                    return Ok(ty);
                }
                None if self.eat_word("ptr") => return self.opaque_pointer(),
                None if self.eat_word("target") => return self.nested(Self::target_type),
                None => {}
            }
        }
        match token.kind {
            Kind::Local => Ok(self.named_type()),
            Kind::Punctuation(b'<' | b'[' | b'{') => self.nested(Self::bracketed_type),
            _ => self.expected("a type"),
        }
    }

    fn named_type(&mut self) -> Type {
        let token = self.advance();
        let name = token.name();
        if let Some((ty, height)) = self.types.aliases.get(&name) {
            self.types.height = *height;
            return ty.clone();
        }
        if let Some((known, _)) = self.module.types.get_key_value(&name) {
            return Type::Named(known.clone());
        }
        self.pending.types.entry(name.clone()).or_insert(token.offset);
        Type::Named(name)
    }

    fn opaque_pointer(&mut self) -> Parsed<Type> {
        if std::mem::replace(&mut self.pointers, Pointers::Opaque) == Pointers::Typed {
            return Err(Box::new(Stop::Restart(Pointers::Opaque)));
        }
        let space = self.address_space()?.unwrap_or(0);
        if self.at(b'*') { fail(self.token.offset, "`ptr*` is no type; write `ptr`") } else { Ok(Type::ptr(space)) }
    }

    fn typed_pointer(&mut self, pointee: Type, space: u32) -> Parsed<Type> {
        let star = self.expect(Kind::Punctuation(b'*'))?;
        if matches!(pointee, Type::Void | Type::Label | Type::Metadata | Type::Token) {
            fail(star.offset, format!("nothing can point to {pointee}"))
        } else if self.pointers == Pointers::Undecided {
            Err(Box::new(Stop::Restart(Pointers::Typed)))
        } else {
            Ok(self.pointer_to(&pointee, space))
        }
    }

    fn bracketed_type(&mut self) -> Parsed<Type> {
        let open = self.advance();
        let packed = open.text == "<" && self.eat(b'{');
        if packed || open.text == "{" {
            let fields = self.list_until(b'}', Self::ty)?;
            if packed {
                self.require(b'>')?;
            }
            return Ok(Type::Struct(share(&mut self.types.structs, StructType { fields, packed })));
        }
        let scalable = open.text == "<" && self.eat_word("vscale");
        if scalable {
            self.require_word("x")?;
        }
        let length: u64 = self.number()?;
        self.require_word("x")?;
        let element = self.ty()?;
        let element = share(&mut self.types.elements, element);
        if open.text == "[" {
            self.require(b']')?;
            return Ok(Type::Array(length, element));
        }
        self.require(b'>')?;
        match u32::try_from(length) {
            Ok(lanes @ 1..=limits::MAX_LANES) if scalable => Ok(Type::ScalableVector(lanes, element)),
            Ok(lanes @ 1..=limits::MAX_LANES) => Ok(Type::Vector(lanes, element)),
            _ => fail(open.offset, format!("a vector's length must be from 1 to the limit of {}", limits::MAX_LANES)),
        }
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        self.advance();
        let mut params = Vec::new();
        let variadic = self.parameters(|reader| reader.ty().map(|ty| params.push(ty)))?;
        Ok(Type::Function(share(&mut self.types.signatures, FunctionType { result, params, variadic })))
    }

    /// A list up to and including `)`. Says whether it ends with `...`.
    pub(super) fn parameters(&mut self, mut parameter: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<bool> {
        let mut variadic = false;
        self.each_until(b')', |reader| {
            variadic = reader.eat_word("...");
            match variadic {
                true if reader.at(b')') => Ok(()),
                true => reader.expected("`)`"),
                false => parameter(reader),
            }
        })?;
        Ok(variadic)
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.parenthesized(|reader| {
            let mut target = TargetType { name: reader.text()?, types: Vec::new(), integers: Vec::new() };
            while reader.eat(b',') {
                if reader.token.kind == Kind::Integer || !target.integers.is_empty() {
                    target.integers.push(reader.number()?);
                } else {
                    target.types.push(reader.ty()?);
                }
            }
            Ok(Type::Target(Arc::new(target)))
        })
    }
}

fn fits_within(ty: &Type, budget: &mut u32) -> bool {
    budget.checked_sub(1).inspect(|&left| *budget = left).is_some() && ty.parts().all(|part| fits_within(part, budget))
}
