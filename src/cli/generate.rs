use super::options::profile;
use super::{Status, print};
use crate::campaign::function_seed;
use crate::toolchain::Toolchain;
use anyhow::Result;
use lockstep_generators::{Config, Profile, generate_batch};
use lockstep_ir::LlvmVersion;

/// Print generated functions as one module
#[derive(clap::Args)]
pub struct Args {
    /// Different seeds share no function. Each function is named for the seed that gives it first
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many functions
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    count: u64,
    /// The family of programs
    #[arg(long, value_name = "NAME", default_value_t, value_parser = profile())]
    profile: Profile,
    /// The toolchain whose dialect to write; a major version need not be installed [default: 22]
    #[arg(long, value_name = "T")]
    llvm: Option<String>,
    /// The target triple; empty for none [default: the seed chooses]
    #[arg(long)]
    triple: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let version = match &self.llvm {
            None => LlvmVersion::LATEST,
            Some(name) => match name.parse().map(LlvmVersion) {
                Ok(version) if (LlvmVersion::OLDEST..=LlvmVersion::LATEST).contains(&version) => version,
                _ => Toolchain::find(name)?.version(),
            },
        };
        let config = Config { triple: self.triple, ..Config::new(self.profile, version) };
        print(generate_batch((0..self.count).map(|index| function_seed(self.seed, index)), &config).module)?;
        Ok(Status::Ok)
    }
}
