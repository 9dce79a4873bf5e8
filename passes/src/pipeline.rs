use crate::driver::Driver;
use crate::*;
use lockstep_ir::Module;
use std::fmt;
use std::str::FromStr;
use strum::{Display, EnumString, VariantArray, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Pass {
    ShuffleSink,
    SimdcfConformance,
    Licm,
    LegalizeBool,
    CastPairs,
    SelectIntoOp,
    ExtractToTrunc,
    BitIdioms,
    LowerSwitch,
    Unroll,
    Inline,
    Cleanup,
}

/// A pass with its option, as in `unroll<below=32>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub pass: Pass,
    /// The trip count from which `unroll` leaves a loop alone, if it is not the default.
    below: Option<u32>,
}

/// Passes in the order they run, written with commas between them. The empty pipeline changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pipeline(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PipelineError {
    #[error("there is no Rust pass `{0}`; the passes are {known}", known = <Pass as VariantNames>::VARIANTS.join(", "))]
    UnknownPass(String),
    #[error("the pipeline has a comma with no pass before or after it")]
    EmptyStep,
    #[error("`{0}` takes no options")]
    NoOptions(Pass),
    #[error("`{0}` is malformed; write `unroll<below=N>`, with N from 1 to {MAX_BELOW}")]
    BadUnrollOption(String),
}

const MAX_BELOW: u32 = 4096;

impl Pass {
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;
}

impl Pipeline {
    /// Runs each pass in turn on a verified module.
    pub fn run(&self, module: &mut Module, counts: &mut RuleCounts) {
        self.0.iter().for_each(|step| step.run(module, counts));
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }
}

impl Step {
    /// Runs the pass on a verified module.
    pub fn run(self, module: &mut Module, counts: &mut RuleCounts) {
        let mut driver = Driver::new(module);
        match self.pass {
            Pass::ShuffleSink => driver.each(shuffle_sink::run),
            Pass::SimdcfConformance => simdcf::run(&mut driver),
            Pass::Licm => driver.each(licm::run),
            Pass::LegalizeBool => driver.each(legalize_bool::run),
            Pass::CastPairs => driver.each(cast_pairs::run),
            Pass::SelectIntoOp => driver.each(select_into_op::run),
            Pass::ExtractToTrunc => driver.each(extract_to_trunc::run),
            Pass::BitIdioms => driver.each(bit_idioms::run),
            Pass::LowerSwitch => driver.each(lower_switch::run),
            Pass::Unroll => driver.each(|editor| unroll::run(editor, self.below.unwrap_or(unroll::DEFAULT_BELOW))),
            Pass::Inline => {
                let mut budget = inline::Budget::of(driver.module);
                driver.each(|editor| inline::run(editor, &mut budget));
            }
            Pass::Cleanup => driver.each(cleanup::run),
        }
        driver.fired.into_iter().for_each(|(rule, count)| counts.add(format!("{}/{rule}", self.pass), count));
    }
}

impl From<Pass> for Step {
    fn from(pass: Pass) -> Self {
        Self { pass, below: None }
    }
}

impl<S: Into<Step>> FromIterator<S> for Pipeline {
    fn from_iter<I: IntoIterator<Item = S>>(steps: I) -> Self {
        Self(steps.into_iter().map(Into::into).collect())
    }
}

impl FromStr for Pipeline {
    type Err = PipelineError;

    fn from_str(text: &str) -> Result<Self, PipelineError> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        text.split(',').map(|step| step.trim().parse::<Step>()).collect()
    }
}

impl FromStr for Step {
    type Err = PipelineError;

    fn from_str(text: &str) -> Result<Self, PipelineError> {
        if text.is_empty() {
            return Err(PipelineError::EmptyStep);
        }
        let (name, options) = text.split_at(text.find('<').unwrap_or(text.len()));
        let pass = name.parse().map_err(|_| PipelineError::UnknownPass(text.into()))?;
        match pass {
            _ if options.is_empty() => Ok(Self::from(pass)),
            Pass::Unroll => options
                .strip_prefix("<below=")
                .and_then(|rest| rest.strip_suffix('>')?.parse().ok())
                .filter(|below| (1..=MAX_BELOW).contains(below))
                .map(|below| Self { pass, below: Some(below) })
                .ok_or_else(|| PipelineError::BadUnrollOption(text.into())),
            _ => Err(PipelineError::NoOptions(pass)),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.below {
            Some(below) => write!(f, "{}<below={below}>", self.pass),
            None => self.pass.fmt(f),
        }
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Step::to_string).collect::<Vec<_>>().join(","))
    }
}
