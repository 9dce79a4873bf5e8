//! The user's own modules and lit tests, as material for mutation.

use crate::compiler::{Compiled, Compiler, Pipeline};
use crate::outcome::FailureKind;
use crate::patch::lit;
use crate::toolchain::Toolchain;
use crate::{input, parallel};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use lockstep_generators::{Batch, Config, mutate_batch};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use sha2::{Digest, Sha256};
use std::path::PathBuf;

/// How many unusable files are named.
const MAX_WARNINGS: usize = 10;

/// Holds only the files' names, so that a corpus of any size fits in memory.
pub struct Corpus {
    files: Vec<PathBuf>,
    /// Of the usable files' contents.
    pub digest: String,
}

pub struct Mutants {
    pub file: String,
    pub batch: Batch,
    /// From one of the file's `RUN:` lines.
    pub pipeline: Option<Pipeline>,
}

impl Corpus {
    /// Leaves out, with a warning, the files that cannot be read or hold nothing to vary.
    pub fn load(folders: &[PathBuf], toolchain: &Toolchain, jobs: usize) -> Result<Self> {
        let all = input::files_in(folders)?;
        let examine = |(): &mut (), file: &PathBuf| {
            let module = input::load(file, Some(toolchain))?;
            let usable = !mutate_batch(&module, [0], &Config::default()).cases.is_empty();
            ensure!(usable, "{}: it defines no function to mutate", file.display());
            Ok(Sha256::digest(input::read(file)?))
        };
        let (mut files, mut digest, mut unusable) = (Vec::new(), Sha256::new(), 0);
        parallel::in_order(&all, jobs, examine, |file, contents: Result<_>| {
            match contents {
                Ok(contents) => {
                    files.push(file.clone());
                    digest.update(contents);
                }
                Err(error) if unusable < MAX_WARNINGS => {
                    eprintln!("lockstep: left out of the corpus: {error:#}");
                    unusable += 1;
                }
                Err(_) => {}
            }
            Ok(())
        })?;
        ensure!(!files.is_empty(), "none of the {} files in the corpus can be mutated", all.len());
        if files.len() < all.len() {
            eprintln!("lockstep: using {} of the {} files in the corpus", files.len(), all.len());
        }
        Ok(Self { files, digest: format!("{:02x}", digest.finalize()[..8].iter().format("")) })
    }

    /// A mutant of one file for each seed. None if that file is not in the compiler's dialect.
    pub fn mutants(
        &self,
        rng: &mut impl Rng,
        seeds: &[u64],
        config: &Config,
        compiler: &Compiler,
    ) -> Result<Option<Mutants>> {
        let Some(file) = self.files.choose(rng) else { return Ok(None) };
        let module = input::load(file, Some(&compiler.toolchain)).context("the corpus changed during the campaign")?;
        let accepts = |pipeline: &Pipeline| {
            let compiled = compiler.with_pipeline(pipeline.clone()).compile(&module);
            compiled.is_ok_and(
                |compiled| !matches!(compiled, Compiled::Failed(failure) if failure.kind == FailureKind::Refused),
            )
        };
        let is_rust = compiler.toolchain.is_rust();
        let mut own = lit::pipelines(&String::from_utf8_lossy(&input::read(file)?));
        own.retain(|pipeline| !is_rust && !pipeline.is_back_end());
        let pipeline = own.choose(rng).filter(|&pipeline| rng.random_ratio(2, 3) && accepts(pipeline)).cloned();
        if pipeline.is_none() && !is_rust && !accepts(&compiler.pipeline) {
            return Ok(None);
        }
        let batch = mutate_batch(&module, seeds.iter().copied(), config);
        Ok((!batch.cases.is_empty()).then(|| Mutants { file: file.display().to_string(), batch, pipeline }))
    }
}
