//! Types, constants and metadata.

use super::Printer;
use super::names::{Local, LocalNames};
use crate::{
    Attachment, BigInt, BigUint, Constant, ConstantExpr, ConstantKind, FloatKind, InRange, MdNode, Metadata, Name, Op,
    Text, Type, Value,
};

impl<'a> Printer<'a> {
    pub(super) fn ty(&mut self, ty: &Type) {
        match ty {
            Type::Int(width) => self.put("i").number(*width),
            Type::Float(kind) => self.put(kind.into()),
            Type::Ptr(space, None) => self.put("ptr").nonzero_address_space(*space),
            Type::Ptr(space, Some(pointee)) => self.then_ty(pointee).nonzero_address_space(*space).put("*"),
            Type::Vector(lanes, element) => self.put("<").number(*lanes).put(" x ").then_ty(element).put(">"),
            Type::ScalableVector(lanes, element) => {
                self.put("<vscale x ").number(*lanes).put(" x ").then_ty(element).put(">")
            }
            Type::Array(length, element) => self.put("[").number(*length).put(" x ").then_ty(element).put("]"),
            Type::Struct(structure) => self.braced(structure.packed, &structure.fields, Self::ty),
            Type::Named(name) => self.put("%").put(name.as_str()),
            Type::Function(signature) => {
                self.then_ty(&signature.result).put(" (").list(&signature.params, Self::ty);
                self.close_parameters(signature.variadic, signature.params.len())
            }
            Type::Target(target) => {
                self.put("target(").quoted(&target.name);
                target.types.iter().for_each(|ty| self.put(", ").ty(ty));
                target.integers.iter().fold(self, |printer, &integer| printer.put(", ").number(integer)).put(")")
            }
            Type::Void => self.put("void"),
            Type::Label => self.put("label"),
            Type::Token => self.put("token"),
            Type::Metadata => self.put("metadata"),
            Type::X86Amx => self.put("x86_amx"),
            Type::X86Mmx => self.put("x86_mmx"),
        };
    }

    pub(super) fn then_ty(&mut self, ty: &Type) -> &mut Self {
        self.ty(ty);
        self
    }

    pub(super) fn close_parameters(&mut self, variadic: bool, count: usize) -> &mut Self {
        self.put(match (variadic, count) {
            (false, _) => ")",
            (true, 0) => "...)",
            (true, _) => ", ...)",
        })
    }

    pub(super) fn address_space(&mut self, space: u32) -> &mut Self {
        self.put(" addrspace(").number(space).put(")")
    }

    fn nonzero_address_space(&mut self, space: u32) -> &mut Self {
        if space == 0 { self } else { self.address_space(space) }
    }

    fn braced<T>(&mut self, packed: bool, items: &[T], print: impl FnMut(&mut Self, &T)) -> &mut Self {
        let pad = if items.is_empty() { "" } else { " " };
        self.put(if packed { "<{" } else { "{" }).put(pad).list(items, print).put(pad).put(if packed {
            "}>"
        } else {
            "}"
        })
    }

    pub(super) fn typed_constant(&mut self, constant: &Constant) {
        self.then_ty(constant.ty()).put(" ").constant(constant);
    }

    pub(super) fn constant(&mut self, constant: &Constant) {
        match (constant.kind(), constant.ty()) {
            (ConstantKind::Int(bits), Type::Int(1)) => self.put(if bits.bit(0) { "true" } else { "false" }),
            (ConstantKind::Int(bits), ty) => self.signed(bits, ty.int_width().unwrap_or(u32::MAX)),
            (ConstantKind::Float(bits), ty) => self.float(*bits, ty.float_kind().unwrap_or(FloatKind::Double)),
            (ConstantKind::Zero, Type::Ptr(..)) => self.put("null"),
            (ConstantKind::Zero, Type::Token) => self.put("none"),
            (ConstantKind::Zero, _) => self.put("zeroinitializer"),
            (ConstantKind::Undef, _) => self.put("undef"),
            (ConstantKind::Poison, _) => self.put("poison"),
            (ConstantKind::Aggregate(parts), Type::Vector(..)) => {
                self.put("<").list(parts, Self::typed_constant).put(">")
            }
            (ConstantKind::Aggregate(parts), Type::Array(..)) => {
                self.put("[").list(parts, Self::typed_constant).put("]")
            }
            (ConstantKind::Aggregate(parts), ty) => {
                let body = self.module.map_or(ty, |module| module.resolve(ty));
                self.braced(matches!(body, Type::Struct(structure) if structure.packed), parts, Self::typed_constant)
            }
            (ConstantKind::Splat(_), _) => self.put("splat (").list(constant.parts(), Self::typed_constant).put(")"),
            (ConstantKind::PtrAuth(parts), _) => self.put("ptrauth (").list(parts, Self::typed_constant).put(")"),
            (ConstantKind::Bytes(bytes), _) => self.put("c").quoted(&Text::new(bytes)),
            (ConstantKind::Global(name), _) => self.global_name(name),
            (ConstantKind::DsoLocalEquivalent(name), _) => self.put("dso_local_equivalent ").global_name(name),
            (ConstantKind::NoCfi(name), _) => self.put("no_cfi ").global_name(name),
            (ConstantKind::BlockAddress(function, block), _) => {
                self.put("blockaddress(").global_name(function).put(", %").addressed_block(function, block).put(")")
            }
            (ConstantKind::Expr(expr), ty) => self.expression(expr, ty),
        };
    }

    pub(super) fn global_name(&mut self, name: &Name) -> &mut Self {
        match self.global_numbers.get(name).copied() {
            Some(number) => self.put("@").number(number),
            None => self.put("@").put(name.as_str()),
        }
    }

    /// A numbered block may have another number by now.
    fn addressed_block(&mut self, function: &Name, label: &Name) -> &mut Self {
        let function =
            self.module.and_then(|module| module.functions.get(function)).filter(|_| label.number().is_some());
        let local = function.and_then(|function| {
            let labels = self.addressed.entry(&function.name).or_insert_with(|| {
                let names = LocalNames::new(function);
                let label = |&block| Some((function.blocks[block].name.as_ref()?, names.blocks[block].clone()));
                function.order.iter().filter_map(label).collect()
            });
            labels.get(label).cloned()
        });
        self.local(&local.unwrap_or(Local::Own(label)))
    }

    pub(super) fn signed(&mut self, bits: &BigUint, width: u32) -> &mut Self {
        match u64::try_from(bits) {
            Ok(small) if (1..=64).contains(&width) => self.number((small << (64 - width)) as i64 >> (64 - width)),
            _ if bits.bits() == u64::from(width) => {
                self.display(BigInt::from(bits.clone()) - (BigInt::from(1) << width))
            }
            _ => self.display(bits),
        }
    }

    fn float(&mut self, bits: u128, kind: FloatKind) -> &mut Self {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        let double = match kind {
            FloatKind::Half => return self.display(format_args!("0xH{bits:04X}")),
            FloatKind::BFloat => return self.display(format_args!("0xR{bits:04X}")),
            FloatKind::X86Fp80 => return self.display(format_args!("0xK{bits:020X}")),
            FloatKind::Fp128 => return self.display(format_args!("0xL{low:016X}{high:016X}")),
            FloatKind::PpcFp128 => return self.display(format_args!("0xM{low:016X}{high:016X}")),
            FloatKind::Double => f64::from_bits(low),
            FloatKind::Float => match f32::from_bits(low as u32) {
                // Converting would quiet the NaN.
                nan if nan.is_nan() => f64::from_bits(low >> 31 << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29),
                number => number.into(),
            },
        };
        let decimal = format!("{double:.6e}");
        match decimal.split_once('e').filter(|_| decimal.parse() == Ok(double)) {
            Some((digits, exponent)) => {
                let (sign, exponent) = exponent.strip_prefix('-').map_or(("e+", exponent), |rest| ("e-", rest));
                self.put(digits).put(sign).put(if exponent.len() < 2 { "0" } else { "" }).put(exponent)
            }
            None => self.display(format_args!("0x{:016X}", double.to_bits())),
        }
    }

    fn expression(&mut self, expr: &ConstantExpr, ty: &Type) -> &mut Self {
        self.opcode(&expr.op, expr.flags);
        if let Some(InRange::Bytes(bounds)) = &expr.in_range {
            self.put(" inrange(").put(bounds).put(")");
        }
        self.put(" (");
        if let Op::GetElementPtr(source) = &expr.op {
            self.then_ty(source).put(", ");
        }
        self.list(expr.operands.iter().enumerate(), |printer, (position, operand)| {
            let marked = expr.in_range == Some(InRange::Operand(position));
            printer.put(if marked { "inrange " } else { "" }).typed_constant(operand);
        });
        self.op_suffix(&expr.op, ty).put(")")
    }

    pub(super) fn attachments(&mut self, attachments: &[Attachment], separator: &str) {
        for Attachment { kind, node } in attachments {
            self.put(separator).put("!").put(kind).put(" ").metadata(None, node);
        }
    }

    pub(super) fn metadata(&mut self, names: Option<&LocalNames>, metadata: &Metadata) {
        match metadata {
            Metadata::Null => _ = self.put("null"),
            Metadata::Ref(id) => _ = self.put("!").number(id.0),
            Metadata::String(text) => _ = self.put("!").quoted(text),
            Metadata::Literal(text) => _ = self.put(text),
            Metadata::Node(node) => self.node(names, node),
            Metadata::Value(Value::Const(constant)) => self.typed_constant(constant),
            Metadata::Value(value) => match names {
                Some(names) if value.as_inst().is_some_and(|id| matches!(names.insts[id], Local::Absent)) => {
                    self.type_of(names, value).put(" undef");
                }
                Some(names) => self.operand(names, value),
                None => _ = self.put("null"),
            },
        }
    }

    pub(super) fn node(&mut self, names: Option<&LocalNames>, node: &MdNode) {
        self.put(if node.distinct { "distinct " } else { "" });
        let (sigil, kind, open, close) = match node.kind.as_deref() {
            None => ("!", "", "{", "}"),
            Some("") => ("", "", "{", "}"),
            Some(kind) => ("!", kind, "(", ")"),
        };
        self.put(sigil).put(kind).put(open);
        self.list(node.operands.iter().enumerate(), |printer, (position, operand)| {
            if let Some(label) = node.labels.get(position) {
                printer.put(label).put(": ");
            }
            printer.metadata(names, operand);
        });
        self.put(close);
    }
}
