//! Looks for inputs on which a patch matters.
//!
//! Where the two builds print the same, the patch has neither broken nor fixed anything, and comparing text costs far
//! less than judging it. So the search runs tests, generated functions and mutants through both builds, steers by the
//! coverage of the touched files, and hands the campaign only what differs and a few functions that come close.

mod aftermath;
mod arms;
mod examine;
mod focus;
mod judging;
mod outputs;
mod saved_hits;
mod seeds;
mod state;
mod tree_tests;
mod trial;
mod words;

pub use saved_hits::SavedHit;
pub use state::{Progress, Sample};
pub use tree_tests::TreeTests;
pub use trial::Builds;
pub use words::named_features;

use super::lit;
use super::pipelines::Prior;
use super::stack::OwnTest;
use crate::campaign::Campaign;
use crate::compiler::Pipeline;
use crate::finding::Origin;
use crate::parallel::deep_thread;
use anyhow::Result;
use examine::{Input, Source};
use judging::Ration;
use lockstep_generators::{Config, Feature, Profile, generate_batch, mutate_batch};
use lockstep_ir::{Module, Name};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use state::{Activity, State};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use strum::VariantArray;
use trial::{Runner, Trial};

/// Enough functions that starting the compiler is not most of a run.
const GENERATED_BATCH: usize = 64;
const MUTANT_BATCH: usize = 128;
/// A back end's output is judged as a whole, and it is slower.
const BACK_END_BATCH: usize = 8;
/// The instructions in a batch of mutants, which keeps large seeds from taking the time of small ones.
const MUTANT_INSTRUCTIONS: usize = 4000;
const MOST_RUN_LINES: usize = 3;

pub struct Plan {
    /// By patch.
    pub pipelines: Vec<Vec<(Pipeline, Prior)>>,
    /// Whether the user chose the pipeline, so that tests may not bring their own.
    pub pipeline_is_fixed: bool,
    pub own_tests: Vec<OwnTest>,
    pub tree_tests: TreeTests,
    /// Whether the functions that a test file held before the patch count as the patch's own.
    pub whole_test_files: bool,
    /// By patch.
    pub named_features: Vec<Vec<Feature>>,
    /// When to stop ahead of the campaign's time if a bug was introduced, since the verdict then cannot change.
    pub time_once_failed: Option<Duration>,
    pub seed: u64,
    pub jobs: usize,
}

/// What a search leaves, apart from its campaign.
#[derive(Default)]
pub struct Searched {
    pub progress: Progress,
    /// Empty for a single patch.
    pub hits: Vec<SavedHit>,
    /// Some of the functions on which the builds differ with nothing wrong found.
    pub differing: Vec<Arc<seeds::Seed>>,
}

struct Search<'a> {
    builds: &'a Builds,
    campaign: &'a Campaign,
    state: Mutex<State>,
    pipeline_is_fixed: bool,
    whole_test_files: bool,
    time_once_failed: Option<Duration>,
    started: Instant,
    jobs: usize,
}

/// One thread of a search.
struct Worker<'a> {
    search: &'a Search<'a>,
    runner: Runner<'a>,
    rng: Pcg64,
}

/// Searches until the campaign is over, and adds to the progress of earlier runs. Verdicts go to the campaign.
pub fn run(plan: Plan, earlier: Progress, builds: &Builds, campaign: &Campaign) -> Result<Searched> {
    let Plan { pipeline_is_fixed, whole_test_files, time_once_failed, seed, jobs, .. } = plan;
    let batches = campaign.folder().summary.batches;
    if is_over(campaign, time_once_failed) {
        return Ok(Searched { progress: earlier, ..Searched::default() });
    }
    // A resumed search has no seeds, so it takes the tests from the start.
    let were_own_tests_through = earlier.own_tests > 0 && !earlier.own_tests_cut_short;
    let earlier = Progress { own_tests: 0, tree_tests: 0, own_tests_cut_short: false, ..earlier };
    let state = Mutex::new(State::new(plan, earlier, Ration::after(batches)));
    let search = &Search {
        builds,
        campaign,
        state,
        pipeline_is_fixed,
        whole_test_files,
        time_once_failed,
        started: Instant::now(),
        jobs,
    };
    let scratch = tempfile::tempdir()?;
    std::thread::scope(|scope| {
        let start = |job: usize| {
            let runner = Runner { builds, counters_file: scratch.path().join(job.to_string()) };
            let rng = Pcg64::seed_from_u64(crate::campaign::function_seed(seed ^ batches << 32, job as u64));
            deep_thread().spawn_scoped(scope, move || {
                let result = Worker { search, runner, rng }.work();
                result.inspect_err(|_| campaign.stop())
            })
        };
        let workers = (0..jobs).map(start).collect::<Result<Vec<_>, _>>()?;
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    let mut state = search.state();
    let own_tests_cut_short =
        !were_own_tests_through && (state.progress.own_tests_cut_short || !state.own_tests.is_empty());
    let progress =
        Progress { tree_tests_left: state.tree_tests.waiting(), own_tests_cut_short, ..state.progress.clone() };
    Ok(Searched { progress, hits: std::mem::take(&mut state.saved_hits), differing: state.seeds.differing() })
}

fn is_over(campaign: &Campaign, time_once_failed: Option<Duration>) -> bool {
    let has_failed_by = |time| {
        let folder = campaign.folder();
        folder.elapsed() >= time && folder.findings().values().any(|finding| finding.origin == Origin::Introduced)
    };
    campaign.is_over() || time_once_failed.is_some_and(has_failed_by)
}

impl Search<'_> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_over(&self) -> bool {
        is_over(self.campaign, self.time_once_failed)
    }

    /// The time so far, over all threads.
    fn worked(&self) -> Duration {
        self.started.elapsed().mul_f64(self.jobs as f64)
    }
}

impl Worker<'_> {
    fn work(&mut self) -> Result<()> {
        // Debug information is the one kind of stress that coverage leads to.
        let is_ordinary = |profile: &Profile| !Profile::STRESS.contains(profile) || *profile == Profile::DebugInfo;
        let ordinary: Vec<_> = Profile::VARIANTS.iter().copied().filter(is_ordinary).collect();
        while !self.search.is_over() {
            let (mut state, started) = (self.search.state(), Instant::now());
            let activity = state.next_activity();
            let patch = state.next_patch(activity, self.search.builds);
            let choice = match activity {
                Activity::Generate => state.focuses[patch].arms.choose(&ordinary, &mut self.rng),
                Activity::Stress => state.stress_arms.choose_stress(),
                Activity::Tests | Activity::Mutate => None,
            };
            drop(state);
            match activity {
                Activity::Tests => self.run_next_test(patch)?,
                Activity::Generate | Activity::Stress => self.generate(patch, choice)?,
                Activity::Mutate => self.mutate(patch)?,
            }
            self.search.state().charge(activity, patch, started.elapsed());
        }
        Ok(())
    }

    fn config(&self, profile: Profile, pipeline: &Pipeline) -> Config {
        let triple = pipeline.flags.iter().find_map(|flag| flag.strip_prefix("-mtriple=")).map(String::from);
        Config { triple, ..Config::new(profile, self.search.builds.compilers[0].toolchain.version()) }
    }

    fn fresh_seeds(&mut self, count: usize, pipeline: &Pipeline) -> std::ops::Range<u64> {
        let first = u64::from(self.rng.random::<u32>());
        first..first + if pipeline.is_back_end() { count.min(BACK_END_BATCH) } else { count } as u64
    }

    fn generate(&mut self, patch: usize, choice: Option<(Pipeline, Profile)>) -> Result<()> {
        let Some((pipeline, profile)) = choice else { return Ok(()) };
        let mut config = self.config(profile, &pipeline);
        if self.rng.random_ratio(2, 3) {
            config.bias = self.search.state().focuses[patch].bias();
            config.hazards = Some(config.bias.favours_hazards() || self.rng.random());
        }
        let batch = generate_batch(self.fresh_seeds(GENERATED_BATCH.min(profile.batch_limit()), &pipeline), &config);
        let (trial, rewards) = self.try_text(&pipeline, &batch.module.to_string())?;
        let family = format!("profile {profile}");
        let kept = self.examine(
            &Input { module: &batch.module, pipeline: &pipeline, family: &family, source: Source::Generator },
            &trial,
        )?;

        let mut state = self.search.state();
        state.progress.generated += batch.cases.len() as u64;
        state.stress_arms.reward_pair(&pipeline, profile, rewards.iter().copied().fold(0.0, f64::max));
        for (focus, reward) in state.focuses.iter_mut().zip(rewards) {
            focus.arms.reward_pair(&pipeline, profile, reward);
        }
        let kept = batch.cases.iter().filter(|case| kept.contains(&case.name));
        kept.for_each(|case| state.focuses[patch].favour(case.features));
        Ok(())
    }

    fn mutate(&mut self, patch: usize) -> Result<()> {
        let state = self.search.state();
        let Some(seed) = state.seeds.choose(patch, &mut self.rng) else {
            // This patch has none yet, so its turn goes to finding one.
            let choice = state.focuses[patch].arms.choose(Profile::MIXED, &mut self.rng);
            drop(state);
            return self.generate(patch, choice);
        };
        drop(state);
        let config = self.config(Profile::Default, &seed.pipeline);
        let count = (MUTANT_INSTRUCTIONS / seeds::size(&seed.module).max(1)).clamp(1, MUTANT_BATCH);
        let mut batch = mutate_batch(&seed.module, self.fresh_seeds(count, &seed.pipeline), &config);
        // Some conditions take two edits to meet, and coverage does not reward the first.
        if self.rng.random_ratio(1, 3) {
            batch = mutate_batch(&batch.module, self.fresh_seeds(count, &seed.pipeline), &config);
        }
        let (trial, _) = self.try_text(&seed.pipeline, &batch.module.to_string())?;
        self.search.state().progress.mutants += batch.cases.len() as u64;
        self.examine(
            &Input { module: &batch.module, pipeline: &seed.pipeline, family: &seed.family, source: Source::Mutator },
            &trial,
        )
        .map(drop)
    }

    fn run_next_test(&mut self, patch: usize) -> Result<()> {
        let mut state = self.search.state();
        if let Some(test) = state.own_tests.pop() {
            state.progress.own_tests += 1;
            drop(state);
            let written = (!self.search.whole_test_files).then(|| written_functions(&test)).flatten();
            let text = written.map_or(test.text.clone(), |module| module.to_string());
            self.run_test(patch, Source::OwnTest, &test.path, &text, lit::pipelines(&test.text))?;
            let is_late = self.search.is_over();
            self.search.state().progress.own_tests_cut_short |= is_late;
        } else if let Some((path, file)) = state.tree_tests.take_best(patch) {
            state.progress.tree_tests += 1;
            drop(state);
            let text = super::source::read_text(&file)?;
            let reward = self.run_test(patch, Source::TreeTest, &path, &text, lit::pipelines(&text))?;
            self.search.state().tree_tests.reward(patch, &path, reward);
        }
        Ok(())
    }

    /// Returns the best reward for `patch` of the test's pipelines.
    fn run_test(
        &mut self,
        patch: usize,
        source: Source,
        path: &str,
        text: &str,
        mut pipelines: Vec<Pipeline>,
    ) -> Result<f64> {
        pipelines.retain(|pipeline| {
            !self.search.pipeline_is_fixed && (self.search.builds.has_llc || !pipeline.is_back_end())
        });
        if pipelines.is_empty() {
            pipelines.extend(self.search.state().focuses[patch].arms.choose_pipeline(&mut self.rng));
        }
        let mut best = 0.0;
        for pipeline in pipelines.iter().take(MOST_RUN_LINES) {
            let (trial, rewards) = self.try_text(pipeline, text)?;
            best = rewards[patch].max(best);
            let has_time = self.has_time_for_seeds();
            let mut state = self.search.state();
            for (reached, reward) in rewards.into_iter().enumerate().filter(|&(_, reward)| reward >= arms::REACHES) {
                state.stress_arms.learn(pipeline, reward);
                state.focuses[reached].arms.learn(pipeline, reward);
            }
            state.progress.reaching_tests.extend(trial.ran_changed_lines().then(|| path.to_owned()));
            if !trial.differs() && !source.is_split_after(&trial) && !state.seeds.lacks_any(trial.goals(), has_time) {
                continue;
            }
            drop(state);
            match self.read_test(text, pipeline, &trial)? {
                Some(module) => drop(self.examine(&Input { module: &module, pipeline, family: path, source }, &trial)?),
                None if trial.differs() => {
                    let progress = &mut self.search.state().progress;
                    progress.unread_tests.insert(path.to_owned());
                    if source == Source::OwnTest {
                        progress.changed_own_tests.entry(path.to_owned()).or_default();
                    }
                }
                None => {}
            }
        }
        Ok(best)
    }

    /// Reads a test as the passes see it: with old forms upgraded, and with the target that its flags give. Where the
    /// builds differ on whether it can be read at all, that is the point, so it stays as it is.
    fn read_test(&self, text: &str, pipeline: &Pipeline, trial: &Trial) -> Result<Option<Module>> {
        let as_written = || crate::input::parse(text.as_bytes()).ok();
        if trial.runs().any(|(_, run)| run.output.is_err()) {
            return Ok(as_written());
        }
        let sets_target = |flag: &&String| flag.starts_with("-mtriple") || flag.starts_with("-data-layout");
        let reader =
            Pipeline { passes: String::new(), flags: pipeline.flags.iter().filter(sets_target).cloned().collect() };
        let read = self.runner.run(super::stack::Side::Stock, &reader, text)?;
        let unchanged_by_patch = read.reach.lines.is_empty();
        Ok(read
            .output
            .ok()
            .filter(|_| unchanged_by_patch)
            .and_then(|text| crate::input::parse(&text).ok())
            .or_else(as_written))
    }

    fn try_text(&mut self, pipeline: &Pipeline, text: &str) -> Result<(Trial, Vec<f64>)> {
        let trial = self.runner.trial(pipeline, text)?;
        let rewards = self.search.state().record(&trial, pipeline.to_string(), self.search.builds);
        Ok((trial, rewards))
    }
}

/// The functions of a test that hold a line that the patch wrote.
fn written_functions(test: &OwnTest) -> Option<Module> {
    let module = crate::input::parse(test.text.as_bytes()).ok()?;
    let mut functions: Vec<_> = module.functions.values().collect();
    functions.sort_by_key(|function| function.line);
    let holder =
        |&line: &usize| functions[..functions.partition_point(|function| function.line as usize <= line)].last();
    let names: Vec<&Name> = test.written.iter().filter_map(holder).map(|function| &function.name).collect();
    Some(module.extract(names))
}
