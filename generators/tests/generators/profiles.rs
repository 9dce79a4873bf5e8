use crate::{VERSIONS, assert_valid, llvm_objection};
use lockstep_generators::{Batch, Config, Feature, Features, Profile, generate, generate_batch};
use lockstep_ir::{LlvmVersion, Op, Type, print_function};
use strum::VariantArray;

fn batch(profile: Profile, version: u32, first: u64, count: u64) -> Batch {
    generate_batch(first..first + count, &Config { hazards: Some(true), ..Config::new(profile, LlvmVersion(version)) })
}

fn count_with(batch: &Batch, feature: Feature) -> usize {
    batch.cases.iter().filter(|case| case.features.contains(feature)).count()
}

#[test]
fn every_profile_is_valid_in_every_dialect() {
    for &profile in Profile::MIXED.iter().chain(&[Profile::Spirv, Profile::Idiom, Profile::DebugInfo]) {
        for version in VERSIONS {
            assert_valid(&batch(profile, version, u64::from(version) * 1000, 200).module, version, profile);
        }
    }
}

#[test]
fn the_default_mix_is_valid_for_every_target() {
    let triples = ["", "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda", "spir-unknown-unknown", "spirv64", "aarch64-linux"];
    for (triple, first) in triples.into_iter().zip((0..).step_by(1000)) {
        for version in VERSIONS {
            let config = Config { triple: Some(triple.into()), ..Config::new(Profile::Default, LlvmVersion(version)) };
            assert_valid(&generate_batch(first..first + 300, &config).module, version, triple);
        }
    }
}

#[test]
fn stress_profiles_divide_old_versions_from_new() {
    for (profile, refusing, reason) in [
        (Profile::LargeAlign, 16, "exceed the max size"),
        (Profile::TargetTypes, 16, "invalid vector element type"),
        // LLVM 15 and 16 take the intrinsic for one of their own, and die while upgrading it.
        (Profile::NamedStruct, 16, "Stack dump"),
    ] {
        assert_valid(&batch(profile, 22, 0, 60).module, 22, profile);
        let objection = llvm_objection(&batch(profile, refusing, 0, 60).module, refusing);
        assert!(objection.as_ref().is_some_and(|text| text.contains(reason)), "{profile}: {objection:?}");
    }
    for profile in [Profile::TargetTypes, Profile::NamedStruct] {
        assert_valid(&batch(profile, 14, 0, 60).module, 14, profile);
    }
}

#[test]
fn deep_control_flow_is_valid_and_deep() {
    let Batch { module, cases, .. } = batch(Profile::DeepCfg, 16, 0, 1);
    assert!(module.functions[&cases[0].name].order.len() > 30_000);
    assert_valid(&module, 16, "deep-cfg");
}

#[test]
fn a_case_is_the_same_alone_as_in_its_batch() {
    let batch = generate_batch(7..1500, &Config::default());
    for case in &batch.cases {
        let (alone, together) = (generate(case.seed, &batch.config), batch.module.extract([&case.name]));
        // Loop metadata is numbered by the module.
        if together.metadata.is_empty() {
            let text = |module: &lockstep_ir::Module| {
                let mut functions: Vec<_> = module.functions.values().map(|f| print_function(module, f)).collect();
                functions.sort();
                (functions, module.variables.clone(), module.data_layout.clone())
            };
            assert_eq!(text(&alone.extract([&case.name])), text(&together), "seed {}", case.seed);
        }
    }
}

#[test]
fn seeds_decide_the_output() {
    let text = |first| batch(Profile::Default, 16, first, 200).module.to_string();
    assert_eq!(text(1), text(1));
    assert_ne!(text(1), text(2));
}

#[test]
fn every_feature_of_programs_is_generated() {
    let batches = Profile::VARIANTS.iter().map(|&profile| batch(profile, 22, 0, profile.batch_limit().min(600) as u64));
    let seen = batches.flat_map(|batch| batch.cases).fold(Features::default(), |seen, case| seen.union(case.features));
    let missing = Feature::VARIANTS.iter().filter(|&&feature| feature < Feature::EditFlags && !seen.contains(feature));
    assert_eq!(missing.collect::<Vec<_>>(), Vec::<&Feature>::new());
}

#[test]
fn a_bias_moves_the_draw() {
    let count = |factor| {
        let mut config = Config::default();
        config.bias.set(Feature::FunnelShift, factor);
        count_with(&generate_batch(0..2000, &config), Feature::FunnelShift)
    };
    assert_eq!(count(0.0), 0);
    assert!(count(20.0) > 3 * count(1.0));
}

#[test]
fn functions_are_small_and_use_what_they_compute() {
    let Batch { module, cases, .. } = batch(Profile::Default, 22, 0, 2000);
    let functions = || cases.iter().map(|case| &module.functions[&case.name]);
    assert!(functions().filter(|function| function.instructions().count() <= 25).count() > 1600);
    for function in functions() {
        let uses = function.use_counts();
        let unused = function.instructions().find(|(id, inst)| uses[*id] == 0 && !module.has_side_effects(inst));
        assert_eq!(unused, None, "{}", function.name);
    }
}

#[test]
fn callers_of_convergent_functions_are_convergent() {
    let Batch { module, .. } = batch(Profile::Default, 22, 0, 2000);
    let calls = |function: &&lockstep_ir::Function| {
        function.instructions().any(|(_, inst)| module.call_has(inst, "convergent"))
    };
    let callers: Vec<_> = module.functions.values().filter(calls).collect();
    assert!(callers.len() > 50);
    assert!(callers.iter().all(|function| function.attrs.has("convergent")));
}

#[test]
fn the_spirv_profile_keeps_to_the_types_of_spirv() {
    let Batch { module, .. } = batch(Profile::Spirv, 22, 0, 3000);
    for function in module.functions.values() {
        for (_, inst) in function.instructions() {
            let fits = matches!(inst.ty.int_width(), None | Some(1 | 8 | 16 | 32 | 64))
                && matches!(inst.ty.lanes(), None | Some(2 | 3 | 4 | 8 | 16))
                && inst.ty.float_kind() != Some(lockstep_ir::FloatKind::BFloat)
                && !(matches!(inst.op, Op::Load(_)) && *inst.ty.scalar() == Type::BOOL);
            assert!(fits, "{}", print_function(&module, function));
        }
    }
}
