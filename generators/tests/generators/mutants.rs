use crate::{VERSIONS, assert_valid};
use lockstep_generators::{Config, Feature, Features, Profile, generate_batch, mutate, mutate_batch};
use lockstep_ir::{Function, LlvmVersion, Module, print_function};
use strum::VariantArray;

/// What generated programs lack: quoted names, comdats, repeated edges, vendor immediates and exceptions.
const WRITTEN: &str = r#"
$"two words" = comdat any
%pair = type { i32, [2 x half] }
@table = internal constant [2 x i16] [i16 4, i16 9]

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg)
declare i32 @personality(...)
declare void @throws()

define linkonce_odr i32 @"two words"(i32 %x, ptr %p) comdat {
entry:
  %field = getelementptr %pair, ptr %p, i32 0, i32 1, i32 1
  store half 1.0, ptr %field
  switch i32 %x, label %other [ i32 1, label %end  i32 2, label %end ]
other:
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %x, i32 1, i32 15, i32 15, i1 false)
  %twice = call i32 @helper(i32 %moved)
  br label %end
end:
  %r = phi i32 [ 7, %entry ], [ 7, %entry ], [ %twice, %other ]
  ret i32 %r
}

define internal i32 @helper(i32 %x) {
  %first = load i16, ptr @table
  %wide = zext i16 %first to i32
  %sum = add i32 %x, %wide
  ret i32 %sum
}

define void @catches() personality ptr @personality {
  invoke void @throws() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}
"#;

fn read(text: &str) -> Module {
    lockstep_ir::read(text.as_bytes()).unwrap()
}

#[test]
fn mutants_of_generated_functions_are_valid() {
    for profile in [Profile::Default, Profile::DebugInfo] {
        for version in VERSIONS {
            let config = Config::new(profile, LlvmVersion(version));
            let mutants = mutate_batch(&generate_batch(0..400, &config).module, 0..1200, &config);
            assert!(mutants.cases.len() > 1150, "only {} mutants", mutants.cases.len());
            assert_valid(&mutants.module, version, profile);
        }
    }
}

#[test]
fn mutants_of_written_functions_are_valid_and_keep_what_they_need() {
    for version in VERSIONS {
        let mutants = mutate_batch(&read(WRITTEN), 0..500, &Config::new(Profile::Default, LlvmVersion(version)));
        assert_eq!(mutants.cases.len(), 500);
        assert_valid(&mutants.module, version, "written");
        assert!(mutants.module.variables.contains_key("table"));
        assert!(!mutants.module.functions.contains_key("catches"));
    }
}

#[test]
fn mutants_differ_from_their_original_by_every_kind_of_edit() {
    let config = Config::default();
    let original = generate_batch(0..100, &config);
    let mutants = mutate_batch(&original.module, 0..1000, &config);
    let body = |module: &Module, function: &Function| {
        print_function(module, &Function { name: lockstep_ir::Name::new("f"), ..function.clone() })
    };
    let differs = |case: &&lockstep_generators::Case| {
        let stem = case.name.as_str().split_once(".m").unwrap().0;
        body(&mutants.module, &mutants.module.functions[&case.name])
            != body(&original.module, &original.module.functions[stem])
    };
    assert!(mutants.cases.iter().filter(differs).count() > 950);
    let seen = mutants.cases.iter().fold(Features::default(), |seen, case| seen.union(case.features));
    assert!(
        Feature::VARIANTS.iter().filter(|&&feature| feature >= Feature::EditFlags).all(|&edit| seen.contains(edit))
    );
}

#[test]
fn a_mutant_is_the_same_alone_as_in_its_batch() {
    let config = Config::default();
    let original = generate_batch(0..20, &config).module;
    let batch = mutate_batch(&original, 0..200, &config);
    for case in &batch.cases {
        let alone = mutate(&original, case.seed, &config);
        let text = |module: &Module| print_function(module, &module.functions[&case.name]);
        assert_eq!(text(&alone), text(&batch.module));
    }
}

#[test]
fn a_module_without_definitions_has_no_mutants() {
    assert!(mutate_batch(&read("declare void @f()"), 0..10, &Config::default()).cases.is_empty());
}
