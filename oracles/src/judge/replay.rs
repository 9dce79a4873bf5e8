//! Interprets both sides in one world, and decides whether the target did something that the source cannot.
//!
//! The inputs are constants here, and only the choices stay open. Nothing is shared, merged or cut.

use super::obligations::{Obligation, obligations};
use super::races::Races;
use super::{reconvergence, report};
use crate::machine::{Cause, Choices, Mode, Run, Settings, Stage};
use crate::prover::{Assignment, Budget, Decision, Problem, Search, assigned, complete};
use crate::scene::Scene;
use crate::show::{Answers, recording_graph};
use crate::term::{FALSE, Graph, TRUE, Term};
use crate::world::World;
use crate::{Effort, Witness};
use std::time::Duration;

/// A replay may finish this long after the deadline: a counterexample that came in time deserves one.
const GRACE: Duration = Duration::from_millis(250);

const MOST_TERMS: usize = 1_000_000;

pub enum Replayed {
    Refuted(Box<Witness>),
    ModelDependent(&'static str, Box<Witness>),
    /// The sides differ, but perhaps only because of this.
    Doubtful(Cause),
    Agreed,
    TargetUnfinished,
    Inconclusive,
}

/// Both runs of a replay, with what must hold between them.
pub struct Replay<'r, 'a> {
    pub stage: &'r Stage<'a>,
    pub source: &'r Run<'a>,
    pub target: &'r Run<'a>,
    pub obligations: &'r [Obligation],
    pub answers: &'r Answers,
    /// The target's choices.
    pub chosen: Assignment,
}

pub fn settings(scene: &Scene, lanes: u32, most_steps: u32) -> Settings {
    let unroll = scene.options.unroll.unwrap_or(8);
    Settings {
        mode: Mode::Replay,
        lanes,
        unroll,
        abstracts_loops: false,
        most_steps,
        most_terms: MOST_TERMS,
        records_values: true,
        deadline: None,
    }
}

pub fn replay(scene: &Scene, world: &World, lanes: u32, search: &mut Search, budget: Budget) -> Replayed {
    let budget = Budget { deadline: budget.deadline + GRACE, ..budget };
    let (g, answers) = recording_graph(world);
    let most_steps = if scene.options.effort == Effort::Test { 2_000 } else { 20_000 };
    let mut stage = Stage::new(
        &g,
        scene,
        Settings { deadline: Some(budget.deadline), ..settings(scene, lanes, most_steps / lanes.isqrt()) },
        Choices::default(),
    );
    let Ok(source) = stage.run(None, None, &[]) else { return Replayed::Inconclusive };
    if source.is_surely_undefined || source.exceeded == TRUE {
        return Replayed::Inconclusive;
    }
    // An optimized loop may take some more steps than its source, but not many times more.
    stage.settings.most_steps *= 4;
    let Ok(target) = stage.run(Some(&source), None, &[]) else { return Replayed::Inconclusive };
    let races = Races::of(&g, &source, &target);
    let Some(mut obligations) =
        obligations(&mut stage, &source, &target, &|block, offset| races.is_contested(&g, block, offset))
    else {
        return Replayed::Inconclusive;
    };
    obligations.extend(races.introduced(&stage, &source, &target));
    let holds = g.all(obligations.iter().map(|obligation| obligation.possibly_holds(&g)));
    let is_moot = g.any([
        source.is_undefined(&g),
        source.exceeded,
        g.not(g.all(stage.assumptions.iter().copied())),
        g.bool(races.source_reads_racily),
    ]);
    let derails = g.any(obligations.iter().map(|obligation| obligation.derails(&g)));
    let doubts = || source.doubts.iter().chain(&target.doubts);
    let is_doubtful = g.or(derails, g.any(doubts().map(|cause| cause.condition)));
    let is_placed = g.all(source.placement.iter().copied());
    let refute = |excuse: Term, search: &mut Search| {
        find_target_choices(&stage, g.and(is_placed, g.any([holds, is_moot, excuse])), search, budget)
    };
    let chosen = match refute(is_doubtful, search) {
        Decision::Fails(chosen)
            if is_placed == TRUE
                || matches!(find_target_choices(&stage, is_placed, search, budget), Decision::Holds) =>
        {
            chosen
        }
        Decision::Holds if is_doubtful != FALSE && matches!(refute(derails, search), Decision::Fails(_)) => {
            return doubts().next().map_or(Replayed::Inconclusive, |&cause| Replayed::Doubtful(cause));
        }
        Decision::Holds if is_moot == FALSE && target.exceeded == TRUE => return Replayed::TargetUnfinished,
        Decision::Holds if is_moot == FALSE && target.exceeded == FALSE && is_doubtful == FALSE => {
            return Replayed::Agreed;
        }
        _ => return Replayed::Inconclusive,
    };
    let replay = Replay {
        stage: &stage,
        source: &source,
        target: &target,
        obligations: &obligations,
        answers: &answers,
        chosen,
    };
    let witness = Box::new(report::witness(&replay));
    match reconvergence::open_question(&replay) {
        Some(reason) => Replayed::ModelDependent(reason, witness),
        None => Replayed::Refuted(witness),
    }
}

/// Fails with choices of the target under which no choice of the source makes the goal true.
fn find_target_choices(stage: &Stage, goal: Term, search: &mut Search, budget: Budget) -> Decision {
    let g: &Graph = stage.g;
    let mut attempt = |goal: Term| {
        // Where the source's choice decides what is asked of the environment, it may as well choose the answer.
        let mut answers_chosen = Vec::new();
        let is_open = |term: Term| g.variables(&[term]).into_iter().any(|variable| stage.choices.is_open(variable));
        let closed = g.replace_open_inputs(&[goal], |input| {
            let answer = g.variable(g.width(input));
            answers_chosen.extend(is_open(input).then_some(answer));
            answer
        })[0];
        let (pickable, choices): (Vec<Term>, Vec<Term>) = g
            .variables(&[closed])
            .into_iter()
            .partition(|&variable| stage.choices.is_open(variable) || answers_chosen.contains(&variable));
        (
            search.decide(&Problem { g, goal: closed, pickable: &pickable, choices: &choices, twins: &[] }, budget),
            closed == goal,
        )
    };
    match attempt(goal) {
        (Decision::Fails(mut chosen), false) => {
            // The search made up answers for what the target asks. With its choices fixed, the world gives the real ones.
            let own = g.variables(&[goal]).into_iter().filter(|&variable| !stage.choices.is_open(variable));
            complete(&mut chosen, own);
            match attempt(assigned(g, &[goal], &chosen)[0]).0 {
                Decision::Fails(_) => Decision::Fails(chosen),
                _ => Decision::Unknown,
            }
        }
        (decision, _) => decision,
    }
}
