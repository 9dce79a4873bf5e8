use crate::{as_llvm_prints, load};
use lockstep_ir::intrinsics::{Effect, Intrinsic};
use lockstep_ir::{Access, FloatKind, FunctionType, Module, Name, Type};
use strum::VariantArray;

#[test]
fn the_longest_name_wins() {
    for (name, expected) in [
        ("llvm.memcpy.p0.p1.i32", Some(Intrinsic::MemCpy)),
        ("llvm.memcpy.inline.p0.p0.i64", Some(Intrinsic::MemCpyInline)),
        ("llvm.smul.fix.sat.i8", Some(Intrinsic::SMulFixSat)),
        ("llvm.experimental.vector.reduce.and.v4i1", Some(Intrinsic::ReduceAnd)),
        ("llvm.experimental.vector.reduce.v2.fadd.f32.v4f32", Some(Intrinsic::ReduceFAdd)),
        ("llvm.experimental.vector.reverse.v2i8", Some(Intrinsic::VectorReverse)),
        ("llvm.assume.i1", None),
        ("llvm.absolute.i8", None),
        ("llvm.genx.abs.i8", None),
        ("abs", None),
    ] {
        assert_eq!(Intrinsic::from_name(name), expected, "{name}");
    }
}

/// The first signature made of a few common types that the table accepts.
fn some_signature(intrinsic: Intrinsic) -> FunctionType {
    let (int, float) = (Type::Int(32), Type::Float(FloatKind::Float));
    let pair = |first: &Type, second: &Type| Type::structure(vec![first.clone(), second.clone()]);
    let params = [
        Type::Metadata,
        int.clone(),
        float.clone(),
        Type::BOOL,
        Type::Int(8),
        Type::Int(16),
        Type::Int(64),
        Type::ptr(0),
        Type::vector(2, int.clone()),
        Type::vector(2, float.clone()),
        Type::vector(2, Type::BOOL),
        Type::vector(2, Type::ptr(0)),
    ];
    let others = [Type::Void, Type::Token, pair(&int, &Type::BOOL), pair(&float, &int), pair(&float, &float)];
    let lists = (0..=6).flat_map(|count| (0..params.len().pow(count)).map(move |choice| (count, choice)));
    let lists = lists.map(|(count, choice)| {
        (0..count).map(|place| params[choice / params.len().pow(place) % params.len()].clone()).collect::<Vec<_>>()
    });
    let mut signatures = lists.flat_map(|list| {
        others.iter().chain(&params[1..]).map(move |result| FunctionType {
            result: result.clone(),
            params: list.clone(),
            variadic: false,
        })
    });
    signatures.find(|signature| intrinsic.accepts(signature)).unwrap()
}

/// LLVM gives an intrinsic that it knows its own attributes and its own mangling.
#[test]
fn names_versions_and_effects_are_llvms() {
    let mut module = Module::default();
    for &intrinsic in Intrinsic::VARIANTS.iter().filter(|intrinsic| !intrinsic.is_debug_info()) {
        let FunctionType { result, params, .. } = some_signature(intrinsic);
        let name = &module.declare_intrinsic(intrinsic, result, params).unwrap().name;
        assert_eq!(Intrinsic::from_name(name.as_str()), Some(intrinsic));
    }
    let [old, new] = ["16", "22"].map(|version| {
        let has_changed =
            |name: &Name| ["masked", "lifetime", "stack", "va_"].iter().any(|part| name.as_str().contains(part));
        let is_present = |name: &&Name| version == "22" || !has_changed(name);
        load(as_llvm_prints(version, &module.extract(module.functions.keys().filter(is_present)).to_string())).unwrap()
    });
    let mut problems = Vec::new();
    for name in module.functions.keys() {
        let intrinsic = Intrinsic::from_name(name.as_str()).unwrap();
        if old.functions.get(name).is_some_and(|known| known.attrs.is_empty() != (intrinsic.since().0 > 16)) {
            problems.push(format!("the first version of {name}"));
        }
        let known = [&new, &old].map(|module| module.functions.get(name).filter(|function| !function.attrs.is_empty()));
        let Some(function) = known.into_iter().flatten().next() else {
            problems.push(format!("the name {name}"));
            continue;
        };
        let access = function.attrs.memory_effects().any();
        let is_allowed = match intrinsic.effect() {
            Effect::Speculatable => function.attrs.has("speculatable"),
            Effect::Pure => access.is_empty(),
            Effect::Reads => access == Access::READ,
            Effect::Any => true,
        };
        if !is_allowed {
            problems.push(format!("the effect of {name}"));
        }
    }
    assert_eq!(problems, [""; 0]);
}
