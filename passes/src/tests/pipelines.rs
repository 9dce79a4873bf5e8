use crate::{Pass, Pipeline, PipelineError, RuleCounts};

#[test]
fn a_pipeline_prints_as_it_reads() {
    let pipeline: Pipeline = " inline, unroll<below=4>,licm ".parse().unwrap();
    assert_eq!(pipeline.to_string(), "inline,unroll<below=4>,licm");
    let all: Pipeline = Pass::ALL.iter().copied().collect();
    assert_eq!(all.to_string().parse(), Ok(all));
    assert_eq!("".parse(), Ok(Pipeline::default()));
}

#[test]
fn a_bad_pipeline_names_its_fault() {
    let error = |text: &str| text.parse::<Pipeline>().unwrap_err();
    assert_eq!(error("licm,,inline"), PipelineError::EmptyStep);
    assert_eq!(error("licm<O2>"), PipelineError::NoOptions(Pass::Licm));
    for option in ["unroll<below=0>", "unroll<below=x>", "unroll<below=4", "unroll<4>", "unroll<below=99999>"] {
        assert_eq!(error(option), PipelineError::BadUnrollOption(option.into()));
    }
    let unknown = error("default<O2>").to_string();
    assert!(unknown.contains("`default<O2>`") && unknown.contains("shuffle-sink, simdcf-conformance"), "{unknown}");
}

#[test]
fn rule_counts_add_up_across_runs() {
    let text = "define i32 @f(i8 %x) {\n%a = zext i8 %x to i16\n%b = zext i16 %a to i32\nret i32 %b\n}";
    let mut counts = RuleCounts::default();
    "cast-pairs,cleanup"
        .parse::<Pipeline>()
        .unwrap()
        .run(&mut lockstep_ir::read(text.as_bytes()).unwrap(), &mut counts);
    counts.merge(&counts.clone());
    assert_eq!(counts.iter().collect::<Vec<_>>(), [("cast-pairs/extensions", 2)]);
}
