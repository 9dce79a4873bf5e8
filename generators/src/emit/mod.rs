//! The code behind each feature, and the two tables that expressions and statements are drawn from.
//!
//! An emitter gives none, before it emits anything, where it does not apply.

pub mod call;
pub mod control;
pub mod float;
mod idiom;
pub mod integer;
pub mod loops;
pub mod memory;
mod memory_block;
pub mod place;
mod shuffle_chain;
mod simdcf;
pub mod twin;
pub mod vector;
pub mod wave;
pub mod wave_table;

use crate::Feature::{self, *};
use crate::builder::Builder;
use crate::stress;
use lockstep_ir::{Type, Value};

pub struct Step<F> {
    pub feature: Feature,
    /// Against the other steps that a function drew.
    pub weight: f32,
    pub run: F,
}

/// Emits a value of the type, with operands of about this many operations in all.
type Producer = fn(&mut Builder, &Type, u32) -> Option<Value>;
type Statement = fn(&mut Builder, u32) -> Option<()>;

const fn gives(feature: Feature, weight: f32, run: Producer) -> Step<Producer> {
    Step { feature, weight, run }
}

const fn does(feature: Feature, weight: f32, run: Statement) -> Step<Statement> {
    Step { feature, weight, run }
}

pub const PRODUCERS: &[Step<Producer>] = &[
    gives(Arithmetic, 3.0, integer::arithmetic),
    gives(Bitwise, 3.0, integer::bitwise),
    gives(Shift, 2.5, integer::shift),
    gives(Division, 2.0, integer::division),
    gives(IntCompare, 5.0, integer::int_compare),
    gives(ThreeWayCompare, 1.0, integer::three_way_compare),
    gives(IntCast, 2.5, integer::cast),
    gives(MinMax, 2.5, integer::min_max),
    gives(BitCount, 1.5, integer::bit_count),
    gives(BitReverse, 1.0, integer::bit_reverse),
    gives(FunnelShift, 1.5, integer::funnel_shift),
    gives(Saturating, 1.5, integer::saturating),
    gives(Overflow, 1.5, integer::overflow),
    gives(Select, 2.5, integer::select),
    gives(LogicalSelect, 5.0, integer::logical_select),
    gives(Predicated, 1.0, integer::predicated),
    gives(Freeze, 0.8, integer::freeze),
    gives(Bitcast, 2.5, vector::bitcast),
    gives(CastChain, 3.0, crate::convert::cast_chain),
    gives(IntIdiom, 3.0, idiom::int_idiom),
    gives(BitPermutation, 1.5, idiom::bit_permutation),
    gives(FloatArithmetic, 3.0, float::arithmetic),
    gives(FloatDivision, 2.0, float::division),
    gives(FloatSign, 2.5, float::sign),
    gives(FloatCompare, 6.0, float::compare),
    gives(FloatClass, 3.0, float::class),
    gives(FloatCast, 4.0, float::cast),
    gives(IntFloatCast, 2.5, float::int_cast),
    gives(FloatMinMax, 2.0, float::min_max),
    gives(Rounding, 1.5, float::rounding),
    gives(Fma, 1.0, float::fma),
    gives(MathLibrary, 2.0, float::math_library),
    gives(FloatIdiom, 3.0, idiom::float_idiom),
    gives(Extract, 5.0, vector::extract),
    gives(Insert, 2.5, vector::insert),
    gives(Shuffle, 4.0, vector::shuffle),
    gives(Splat, 1.2, vector::splat),
    gives(Reduction, 3.0, vector::reduction),
    gives(LaneChain, 2.0, vector::lane_chain),
    gives(Unpack, 2.0, vector::unpack),
    gives(Aggregate, 1.5, vector::aggregate),
    gives(Twin, 1.2, twin::of_earlier),
    gives(Branch, 1.5, control::branch),
    gives(Switch, 1.0, control::switch),
    gives(CountedLoop, 0.8, loops::counted),
    gives(FloatLoop, 0.8, loops::float_counted),
    gives(SearchLoop, 0.8, loops::search),
    gives(PointerLoop, 0.8, loops::pointer_walk),
    gives(PointerValue, 3.0, place::pointer_value),
    gives(Load, 4.0, memory::load),
    gives(Atomic, 1.5, memory::read_modify_write),
    gives(AdjacentAccess, 1.0, memory_block::adjacent_loads),
    gives(MaskedAccess, 3.0, memory_block::masked_load),
    gives(Lifetime, 1.0, memory_block::temporary),
    gives(UnknownCall, 1.2, call::unknown),
    gives(DefinedCall, 1.5, call::defined),
    gives(ThreadId, 1.5, wave::thread_id_value),
    gives(Ballot, 2.0, wave::ballot),
    gives(LaneShuffle, 2.0, wave::shuffle),
    gives(WaveReduce, 2.0, wave::reduce),
    gives(UnknownConvergent, 2.0, wave::unknown),
    gives(Barrier, 0.5, wave::exchange),
    gives(ShuffleChain, 1.0, shuffle_chain::chains),
    gives(Simdcf, 1.0, simdcf::regions),
    gives(DeepCfg, 1.0, stress::deep_cfg),
    gives(LargeAlign, 1.0, stress::large_align),
    gives(NamedStruct, 1.0, stress::named_struct),
    gives(TargetTypes, 1.0, stress::target_types),
];

pub const STATEMENTS: &[Step<Statement>] = &[
    does(Store, 4.0, memory::store),
    does(Atomic, 0.5, memory::fence),
    does(AdjacentAccess, 1.5, memory_block::adjacent_stores),
    does(MemIntrinsic, 3.0, memory_block::transfer),
    does(MaskedAccess, 2.0, memory_block::masked_store),
    does(UnknownCall, 1.5, call::unknown_effect),
    does(UnknownConvergent, 0.3, wave::unknown_effect),
    does(Barrier, 1.0, wave::barrier),
    does(Assume, 1.5, control::assume),
    does(Jump, 1.5, control::jump),
    does(Unreachable, 0.7, control::trap),
    does(Branch, 0.7, control::guarded_statement),
];
