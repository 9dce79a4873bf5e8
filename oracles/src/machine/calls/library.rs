//! The C library functions that are modelled: the heap, and those that LLVM has an intrinsic for.

use super::Site;
use crate::machine::choices::Topic;
use crate::machine::operations::Operand;
use crate::machine::{Lowered, Machine, Scalar, Value};
use crate::term::{Source, Symbol, TRUE};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Inst, Type};

/// Those that never set `errno`. Each also has a form for `float`.
const EXACT_MATH: [(&str, Intrinsic); 9] = [
    ("fabs", Intrinsic::FAbs),
    ("copysign", Intrinsic::CopySign),
    ("floor", Intrinsic::Floor),
    ("ceil", Intrinsic::Ceil),
    ("trunc", Intrinsic::Trunc),
    ("round", Intrinsic::Round),
    ("roundeven", Intrinsic::RoundEven),
    ("rint", Intrinsic::Rint),
    ("nearbyint", Intrinsic::NearbyInt),
];

impl<'a> Machine<'_, 'a> {
    pub(super) fn call_library(&mut self, site: &Site<'a, '_>, name: &str) -> Lowered<Vec<Value>> {
        self.for_each_lane(site, |machine, args| match machine.library_function(site.inst, name, args)? {
            Some(result) => Ok(result),
            None => machine.unsupported(format!("the library function @{name}")),
        })
    }

    fn library_function(&mut self, inst: &'a Inst, name: &str, args: &[Operand]) -> Lowered<Option<Value>> {
        let g = self.g;
        let types: Vec<&Type> = args.iter().map(|arg| &arg.ty).collect();
        let scalars: Value = args.iter().flat_map(|arg| &arg.value).copied().collect();
        let mut number =
            |position: usize| self.well_defined(scalars[position], "poison or undef passed to the C library").bits;
        let result = match (name, &inst.ty, &types[..]) {
            ("malloc", Type::Ptr(0, _), [Type::Int(..=64)]) => {
                let size = g.resize(number(0), 64);
                self.allocate_on_heap(size, TRUE, false)
            }
            ("calloc", Type::Ptr(0, _), [Type::Int(width @ ..=64), Type::Int(other)]) if width == other => {
                let (count, size) = (number(0), number(1));
                self.allocate_on_heap(
                    g.resize(g.mul(count, size), 64),
                    g.not(g.mul_overflows(count, size, false)),
                    true,
                )
            }
            ("free", Type::Void, [Type::Ptr(0, _)]) => {
                self.free(scalars[0]);
                return Ok(Some(Value::new()));
            }
            ("ffs" | "ffsl" | "ffsll", &Type::Int(width), [Type::Int(_)]) => {
                let position = g.add_int(g.resize(g.count_zeros(scalars[0].bits, false), width), 1);
                scalars[0].with_bits(g.ite(g.is_zero(scalars[0].bits), g.zero(width), position))
            }
            (_, Type::Float(_), _) if types.iter().all(|ty| **ty == inst.ty) => {
                let known = EXACT_MATH.iter().find(|row| [Some(name), name.strip_suffix('f')].contains(&Some(row.0)));
                let known = known.filter(|row| scalars.len() == 1 + usize::from(row.1 == Intrinsic::CopySign));
                let format = self.format(&inst.ty)?;
                return Ok(known
                    .and_then(|row| self.float_intrinsic(row.1, inst.flags, format, &scalars))
                    .map(|result| [result].into()));
            }
            _ => return Ok(None),
        };
        Ok(Some([result].into()))
    }

    /// The environment says which sizes can fail. A compiler may make any allocation succeed, by removing it.
    fn allocate_on_heap(&mut self, size: crate::term::Term, is_possible: crate::term::Term, is_zeroed: bool) -> Scalar {
        let g = self.g;
        let may_fail = g.input(Symbol::int(Source::AllocationFails), 1, &[size]);
        let fails = g.and_not(may_fail, self.choose(Topic::SpuriousFailure, &[size], 1));
        let is_too_large = g.not(g.below(size, 1 << (self.layout.index_bits(0).clamp(2, 64) - 1)));
        self.doubt_if(is_too_large, "an allocation of half the address space");
        let pointer = self.new_heap_object(size, is_zeroed);
        Scalar::select(g, g.any([fails, is_too_large, g.not(is_possible)]), self.null(0), pointer)
    }
}
