//! Reads the source as a SPIR-V producer does.
//!
//! A producer replaces calls of OpenCL built-in functions with instructions. Each built-in that is understood gets a
//! body here, made of what the lifter makes of the instruction it stands for, so that both sides speak alike.

use super::builtins::{QUERIES, Query, Shape};
use super::conversion::Manner;
use super::emit::{Emitter, Reading, Sign, exactly, index, int, width};
use super::problem::{Lifted, unsupported};
use lockstep_ir::lane_ops::{demangle, is_unsigned};
use lockstep_ir::{Constant, Function, Inst, IntPredicate, Linkage, Module, Name, Op, Text, Type, Value};
use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE;
use rspirv::spirv::OpenclStd100Op as Cl;
use rustc_hash::{FxHashMap, FxHashSet};

const VECTOR_ALIGNMENTS: &str = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Starts the name of each built-in that has a body.
const PREFIX: &str = "spirv.builtin.";

/// Gives a module the triple and the layout that `llc` imposes on it.
pub(super) fn retarget(module: &mut Module, pointer_bits: u32) {
    let pointers = if pointer_bits == 32 { "-p:32:32" } else { "" };
    module.triple = Some(Text::new(format!("spirv{pointer_bits}-unknown-unknown")));
    module.data_layout = Some(Text::new(format!("e{pointers}-i64:64-{VECTOR_ALIGNMENTS}-n8:16:32:64-G1")));
}

/// Defines the built-ins that the SPIR-V module does not import.
pub(super) fn define_builtins(source: &mut Module, imports: &FxHashSet<Name>, pointer_bits: u32) {
    let declared = source.functions.values().filter(|function| function.is_declaration());
    let candidates: Vec<_> = declared.filter(|function| !imports.contains(&function.name)).cloned().collect();
    // The bodies declare functions of their own, whose names the source may use with other types.
    let mut support = Module::default();
    let mut renamed = FxHashMap::default();
    for declaration in candidates {
        let name = Name::new(format!("{PREFIX}{}", declaration.name.as_str().trim_matches('"')));
        if let Ok(function) = define(&mut support, &declaration, name.clone(), pointer_bits) {
            support.add_function(function);
            renamed.insert(declaration.name, name);
        }
    }
    source.functions.retain(|name, _| !renamed.contains_key(name));
    for function in source.functions.values_mut() {
        function.map_values(|value| Some(Constant::global(renamed.get(value.as_global()?)?.clone(), 0).into()));
    }
    for (name, function) in support.functions {
        source.functions.entry(name).or_insert(function);
    }
}

pub(super) fn is_defined_barrier(name: &Name) -> bool {
    name.as_str().starts_with(PREFIX) && name.as_str().contains("barrier")
}

fn define(support: &mut Module, declaration: &Function, name: Name, pointer_bits: u32) -> Lifted<Function> {
    let ty = &declaration.result;
    let mut function = Function::new(name, ty.clone(), declaration.signature().params);
    function.calling_convention = declaration.calling_convention.clone();
    function.properties.linkage = Linkage::Internal;
    let args: Vec<_> = (0..function.params.len() as u32).map(Value::Param).collect();
    let mut out = Emitter::new(support, function, Reading::Poison, pointer_bits);
    out.line = declaration.line;

    let symbol = declaration.name.as_str();
    let (name, parameters) = demangle(symbol).unwrap_or((symbol, ""));
    let intrinsic = symbol.strip_prefix("llvm.spv.").map(|rest| rest.trim_end_matches(".i32").trim_end_matches(".i64"));
    let asks = |query: &&Query| query.opencl == name || (intrinsic.is_some() && query.intrinsic == intrinsic);
    let result = match (QUERIES.iter().find(asks), name, &args[..]) {
        (Some(query), ..) => out.answer(query, ty, &args)?,
        (_, "barrier" | "work_group_barrier", [flags]) => out.barrier("barrier", flags.clone()),
        (_, "sub_group_barrier", [flags]) => out.barrier("sub_group_barrier", flags.clone()),
        (_, "llvm.spv.group.memory.barrier.with.group.sync", []) => out.barrier("barrier", index(0)),
        _ if parameters.is_empty() => return Err(unsupported(name)),
        (_, _, [x]) if name.starts_with("convert_") => {
            out.convert_as_named(name, Sign::of(!is_unsigned(parameters)), ty, x)?
        }
        (_, "dot", [x, _]) if out.type_of(x).is_vector() && ty.float_kind().is_some() => out.opaque(name, ty, &args),
        _ => {
            let is_float = declaration.params.first().is_some_and(|first| first.ty.float_kind().is_some());
            let op = extended_instruction(name, is_float, Sign::of(!is_unsigned(parameters)));
            let op = op.ok_or_else(|| unsupported(name))?;
            // A scalar argument of a function on vectors applies to each lane.
            let elementwise = declaration.params.iter().all(|param| param.ty.address_space().is_none());
            let args: Vec<_> =
                args.iter().map(|arg| if elementwise { out.splat(arg, ty) } else { arg.clone() }).collect();
            out.opencl(op, ty, &args)?
        }
    };
    if out.type_of(&result) != *ty {
        return Err(unsupported(name));
    }
    out.push(Inst::ret((*ty != Type::Void).then_some(result)));
    Ok(out.function)
}

/// The instruction that an OpenCL C function stands for.
fn extended_instruction(name: &str, is_float: bool, sign: Sign) -> Option<Cl> {
    let find = |wanted: &str| {
        let entry = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|entry| entry.opname == wanted)?;
        Cl::from_u32(entry.opcode.into())
    };
    let name = name.strip_prefix("__spirv_ocl_").unwrap_or(name);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    match name {
        "min" if is_float => Some(Cl::fmin_common),
        "max" if is_float => Some(Cl::fmax_common),
        "clamp" if is_float => Some(Cl::fclamp),
        _ if stem != name && (stem.starts_with("vload") || stem.starts_with("vstore")) => find(&format!("{stem}n")),
        _ => find(name).or_else(|| find(&format!("{}_{name}", sign.pick('s', 'u')))),
    }
}

impl Emitter<'_> {
    /// A function such as `convert_uchar4_sat_rte`.
    fn convert_as_named(&mut self, name: &str, from: Sign, ty: &Type, x: &Value) -> Lifted<Value> {
        use rspirv::spirv::{FPRoundingMode::*, Op::*};
        let to = Sign::of(!name.starts_with("convert_u"));
        let modes = [("_rte", RTE), ("_rtz", RTZ), ("_rtp", RTP), ("_rtn", RTN)];
        let rounding = modes.into_iter().find(|(suffix, _)| name.ends_with(suffix)).map(|(_, mode)| mode as u32);
        let manner = Manner { saturated: name.contains("_sat"), rounding };
        match (self.type_of(x).float_kind(), ty.float_kind()) {
            (Some(_), Some(_)) => self.convert(FConvert, ty, x, manner),
            (Some(_), None) => self.convert(to.pick(ConvertFToS, ConvertFToU), ty, x, manner),
            (None, Some(_)) => self.convert(from.pick(ConvertSToF, ConvertUToF), ty, x, manner),
            (None, None) if manner.saturated => self.saturate(x, from, to, width(ty)?),
            (None, None) => self.resize(x, from, width(ty)?),
        }
    }

    fn answer(&mut self, query: &Query, ty: &Type, args: &[Value]) -> Lifted<Value> {
        let Shape::Dimensions(otherwise) = query.shape else { return self.built_in(query.variable, ty) };
        let [dimension] = exactly(args)?;
        let all = self.built_in(query.variable, &Type::vector(3, ty.clone()))?;
        let component = self.op(Op::ExtractElement, ty, [&all, dimension]);
        let exists = self.icmp(IntPredicate::Ult, dimension, &int(&self.type_of(dimension), 3)?);
        Ok(self.select(&exists, &component, &int(ty, otherwise)?))
    }
}
