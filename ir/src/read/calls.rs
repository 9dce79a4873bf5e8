use super::lexer::Kind;
use super::types::share;
use super::{Parsed, Reader};
use crate::{Attrs, Call, CastOp, Constant, ConstantKind, FunctionType, Inst, Op, TailKind, Text, Type, Value};

impl Reader<'_> {
    /// A `call`, `invoke` or `callbr`, after its flags.
    pub(super) fn call(&mut self, word: &str, tail: Option<TailKind>, inst: &mut Inst) -> Parsed<()> {
        let (calling_convention, result_attrs) = (self.calling_convention()?, self.attrs()?);
        let space = self.address_space()?.unwrap_or(self.layout.program_space);
        let written = self.ty()?;

        // The type of a typed pointer to the callee depends on the arguments, so an indirect callee is read after them.
        let indirect = self.eat_kind(Kind::Local);
        let direct = indirect.is_none().then(|| self.direct_callee(space)).transpose()?;
        let (mut params, mut arg_attrs) = (Vec::new(), Vec::new());
        self.require(b'(')?;
        self.parameters(|reader| {
            let ty = reader.ty()?;
            arg_attrs.push(if ty == Type::Metadata { Attrs::default() } else { reader.attrs()? });
            inst.operands.push(reader.value(&ty)?);
            params.push(ty);
            Ok(())
        })?;
        let signature = match written {
            Type::Function(signature) => signature,
            result => share(&mut self.types.signatures, FunctionType { result, params, variadic: false }),
        };
        let attrs;
        (attrs, self.body.groups) = self.attrs_with_groups()?;
        let bundles = if self.eat(b'[') { self.list_until(b']', |reader| reader.bundle(inst))? } else { Vec::new() };
        if let Some(token) = indirect {
            let ty = self.pointer_to(&Type::Function(signature.clone()), space);
            inst.operands.push(self.local_value(token, &ty)?);
        }
        inst.operands.extend(direct);
        inst.operands.shrink_to_fit();
        arg_attrs.shrink_to_fit();
        inst.ty = signature.result.clone();

        let call = Box::new(Call { signature, tail, calling_convention, attrs, result_attrs, arg_attrs, bundles });
        if word != "call" {
            self.require_word("to")?;
            self.push_label(inst)?;
        }
        inst.op = match word {
            "call" => Op::Call(call),
            "callbr" => self.push_labels(inst).map(|()| Op::CallBr(call))?,
            _ => {
                self.require_word("unwind")?;
                self.push_label(inst).map(|()| Op::Invoke(call))?
            }
        };
        Ok(())
    }

    /// A callee's type is not written. It is opaque even among typed pointers, unless a cast states it.
    fn direct_callee(&mut self, space: u32) -> Parsed<Value> {
        if self.word().parse::<CastOp>().is_err() {
            return self.value(&Type::ptr(space));
        }
        let (expr, ty) = self.expression()?;
        Ok(Constant::new(ty.unwrap_or(Type::ptr(space)), ConstantKind::Expr(expr)).into())
    }

    fn bundle(&mut self, inst: &mut Inst) -> Parsed<(Text, u32)> {
        let tag = self.text()?;
        self.require(b'(')?;
        Ok((tag, self.list_until(b')', |reader| reader.push_operand(inst))?.len() as u32))
    }
}
