use super::operations::{Operand, alignment, pointer, same};
use super::types::is_value_type;
use super::{Check, Verifier};
use crate::intrinsics::Intrinsic;
use crate::{Call, Constant, ConstantKind, FunctionType, Inst, Type};

impl Verifier<'_> {
    pub(super) fn call(&mut self, inst: &Inst, call: &Call, operands: &[Operand]) -> Check {
        require!(inst.has_call_operands(), "the operands do not add up to the arguments, the bundles and the callee");
        let FunctionType { result, params, variadic } = &*call.signature;
        let (args, (callee, _)) = (&operands[..call.arg_attrs.len()], operands[operands.len() - 1]);
        require!(
            args.len() == params.len() || *variadic && args.len() > params.len(),
            "{} arguments are passed for {} parameters",
            args.len(),
            params.len()
        );
        require!(*result == Type::Void || is_value_type(result), "a call cannot return {result}");
        pointer(callee).and(same(&inst.ty, result, "the result"))?;
        args.iter().zip(params).try_for_each(|((arg, _), param)| same(arg, param, "an argument"))?;
        let arg_attrs = args.iter().map(|&(ty, _)| ty).zip(&call.arg_attrs);
        self.signature_attrs(&call.attrs, (result, &call.result_attrs), arg_attrs)?;

        let Some(declared) = self.module.callee(inst).filter(|callee| callee.name.is_intrinsic()) else {
            require!(
                !params.contains(&Type::Metadata) && !params.contains(&Type::Token),
                "only an intrinsic can take metadata or a token"
            );
            return Ok(());
        };
        // Any other call through the wrong signature is well formed, and undefined when it runs.
        if let Some(intrinsic) = inst.intrinsic() {
            let is_as_declared = declared.result.matches(result)
                && declared.params.len() == params.len()
                && declared.params.iter().zip(params).all(|(declared, param)| declared.ty.matches(param));
            require!(is_as_declared, "the call does not match the declaration of the intrinsic");
            require!(
                intrinsic.accepts(&call.signature),
                "{} cannot have the type {}",
                intrinsic.name(),
                Type::Function(call.signature.clone())
            );
            for position in intrinsic.immediate_args(&call.signature) {
                let is_literal = args[position].1.is_some_and(|arg| matches!(arg.kind(), ConstantKind::Int(_)));
                require!(is_literal, "argument {} must be an integer literal", position + 1);
            }
            intrinsic_rules(intrinsic, result, args)?;
        } else {
            let mut immediates = declared.params.iter().zip(args).filter(|(param, _)| param.attrs.has("immarg"));
            let is_literal = |arg: &Constant| matches!(arg.kind(), ConstantKind::Int(_) | ConstantKind::Float(_));
            require!(
                immediates.all(|(_, (_, arg))| arg.is_some_and(is_literal)),
                "an `immarg` argument must be a literal"
            );
        }
        Ok(())
    }
}

/// What an intrinsic asks beyond its signature, which is known to fit.
fn intrinsic_rules(intrinsic: Intrinsic, result: &Type, args: &[Operand]) -> Check {
    use Intrinsic::*;
    let literal = |position: usize| args[position].1.and_then(Constant::as_u64).unwrap_or(u64::MAX);
    let width = u64::from(result.int_width().unwrap_or(0));
    let has_shape = |left: &Type, right: &Type| {
        require!(left.has_shape_of(right), "{left} and {right} differ in their number of lanes");
        Ok(())
    };
    match intrinsic {
        BSwap => require!(width % 16 == 0, "only an even number of bytes can be swapped"),
        SCmp | UCmp => {
            require!(width >= 2, "the result needs at least 2 bits");
            has_shape(result, args[0].0)?;
        }
        FpToSiSat | FpToUiSat | LRound | LLRound | LRint | LLRint | FpTruncRound | ConvertToFp16 | ConvertFromFp16 => {
            has_shape(result, args[0].0)?
        }
        PowI | Ldexp | PtrMask if args[1].0.is_vector() => has_shape(result, args[1].0)?,
        Frexp => result.parts().try_for_each(|part| has_shape(part, args[0].0))?,
        SMulFix | SMulFixSat | SDivFix | SDivFixSat => {
            require!(literal(2) < width, "the scale must be less than the width")
        }
        UMulFix | UMulFixSat | UDivFix | UDivFixSat => {
            require!(literal(2) <= width, "the scale must not exceed the width")
        }
        IsFpClass => require!(literal(1) < 0x400, "the mask has bits that name no class"),
        MaskedLoad | MaskedGather | MaskedStore | MaskedScatter => {
            let is_store = matches!(intrinsic, MaskedStore | MaskedScatter);
            let (data, address) = (if is_store { args[0].0 } else { result }, usize::from(is_store));
            if args[address].0.is_vector() {
                has_shape(data, args[address].0)?;
            }
            alignment((args.len() == 4).then(|| literal(address + 1)).filter(|&align| align != 0))?;
        }
        VectorExtract | VectorInsert => {
            let (whole, part) = if intrinsic == VectorExtract { (args[0].0, result) } else { (result, args[1].0) };
            same(part.scalar(), whole.scalar(), "an element of the part")?;
            if let (Some(whole), Some(part)) = (whole.lanes().map(u64::from), part.lanes().map(u64::from)) {
                let start = literal(args.len() - 1);
                require!(
                    start % part == 0 && start.saturating_add(part) <= whole,
                    "the part must lie within the vector, at a multiple of its length"
                );
            }
        }
        ActiveLaneMask => require!(width == 1, "the result must be a vector of i1"),
        _ => {}
    }
    Ok(())
}
