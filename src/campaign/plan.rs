//! The batches of `fuzz`. Each depends on the settings and its number alone, so jobs, shards and resumed runs agree.

use super::corpus::Corpus;
use super::{Batch, function_seed, pipelines};
use crate::backend::Target;
use crate::compiler::{Compiler, Pipeline};
use anyhow::{Context, Result, ensure};
use lockstep_generators::{Config, Profile, generate_batch};
use lockstep_ir::LlvmVersion;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// The first batches are an eighth of the size, so that a short campaign, too, meets many pipelines and fills shards.
const SMALL_BATCHES: u64 = 16;

pub struct Plan {
    pub seed: u64,
    /// The functions of all shards together.
    pub count: Option<u64>,
    pub batch_size: u64,
    pub shard: Shard,
    pub profile: Profile,
    /// None to vary it.
    pub pipeline: Option<Pipeline>,
    /// A back end, whose flags vary around `pipeline`.
    pub target: Option<Target>,
    pub compilers: Vec<Compiler>,
    pub corpus: Option<Corpus>,
}

/// A batch before its functions are made.
pub struct Slot {
    pub number: u64,
    /// The positions of its functions in the campaign.
    indices: Range<u64>,
    /// How many of them are within the campaign's count.
    pub wanted: usize,
    profile: Profile,
    pipeline: Pipeline,
    rng: Pcg64,
}

impl Plan {
    /// This shard's batches, in order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + Send {
        let count = self.count.unwrap_or(u64::MAX);
        let all = (0..).scan(0, move |next: &mut u64, number| {
            let slot = (*next < count).then(|| self.slot(number, *next, count))?;
            *next = slot.indices.end;
            Some(slot)
        });
        all.filter(|slot| slot.number % self.shard.count == self.shard.index)
    }

    fn slot(&self, number: u64, first: u64, count: u64) -> Slot {
        let mut rng = Pcg64::seed_from_u64(!function_seed(self.seed, number));
        let toolchains: Vec<_> = self.compilers.iter().map(|compiler| &compiler.toolchain).collect();
        let (pipeline, suited) = match (self.target, &self.pipeline) {
            (Some(target), _) => (target.varied(rng.random(), &self.compilers[0].args), target.profile()),
            (None, Some(pipeline)) => (pipeline.clone(), pipelines::draw_profile(&mut rng, pipeline)),
            (None, None) => pipelines::draw(&mut rng, &toolchains),
        };
        let profile = match self.profile {
            // Two toolchains are also compared on what they accept and survive. Those batches are small, bar one kind.
            Profile::Default if toolchains.len() > 1 && rng.random_ratio(2, 3) => {
                let rarity = |&profile: &Profile| if profile == Profile::DeepCfg { 1 } else { 100 };
                *Profile::STRESS.choose_weighted(&mut rng, rarity).unwrap_or(&suited)
            }
            Profile::Default => suited,
            chosen => chosen,
        };
        let size = if number < SMALL_BATCHES { self.batch_size.div_ceil(8) } else { self.batch_size };
        let size = size.min(profile.batch_limit() as u64);
        Slot { number, indices: first..first + size, wanted: size.min(count - first) as usize, profile, pipeline, rng }
    }

    /// The batch for `slot`, less the first `done` functions. With a corpus, every other one holds mutants.
    pub fn fill(&self, mut slot: Slot, done: usize) -> Result<Batch> {
        let oldest = self.compilers.iter().map(|compiler| compiler.toolchain.version()).min();
        let mut config = Config::new(slot.profile, oldest.unwrap_or(LlvmVersion::LATEST));
        config.triple = self.target.map(|target| target.triple().into());
        let seeds: Vec<_> = slot.indices.clone().map(|index| function_seed(self.seed, index)).collect();
        let mutants = match &self.corpus {
            Some(corpus) if slot.rng.random() => corpus.mutants(&mut slot.rng, &seeds, &config, &self.compilers[0])?,
            _ => None,
        };
        let batch = match mutants {
            Some(mutants) => {
                let own = mutants.pipeline.filter(|_| self.pipeline.is_none());
                Batch::generated(slot.number, mutants.file, mutants.batch, own.unwrap_or(slot.pipeline))
            }
            None => {
                Batch::generated(slot.number, slot.profile.to_string(), generate_batch(seeds, &config), slot.pipeline)
            }
        };
        Ok(Batch { range: done..slot.wanted, ..batch })
    }
}

/// One of `count` equal parts of a campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

/// `N/N` is `0/N`, so that schedulers may count from 0 or from 1.
impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count): (u64, u64) = numbers.context("write I/N, as in 0/4")?;
        ensure!((1..=100_000).contains(&count) && index <= count, "N must be from 1 to 100000, and I at most N");
        Ok(Self { index: index % count, count })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
