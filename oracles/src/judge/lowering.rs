//! Both sides of a pair as terms over the same inputs.

use super::obligations::{Obligation, obligations};
use crate::machine::{Choices, Ending, Run, Settings, Stage, Stop, Sweeper};
use crate::prover::Premises;
use crate::scene::Scene;
use crate::term::{FALSE, Graph, Term};

pub struct Lowering<'a> {
    pub g: &'a Graph,
    pub stage: Stage<'a>,
    pub source: Run<'a>,
    pub target: Run<'a>,
    pub obligations: Vec<Obligation>,
}

impl<'a> Lowering<'a> {
    pub fn new(
        g: &'a Graph,
        scene: &'a Scene<'a>,
        settings: Settings,
        choices: Choices,
        mut sweeper: Option<&mut dyn Sweeper>,
    ) -> Result<Self, Stop> {
        let mut stage = Stage::new(g, scene, settings, choices);
        let source = stage.run(None, sweeper.as_mut().map(|sweeper| &mut **sweeper as &mut dyn Sweeper), &[])?;
        // The source must not be able to escape a proof by choosing a path that is too long.
        stage.choices.close(g, &[source.exceeded]);
        let target = stage.run(Some(&source), sweeper.map(|sweeper| sweeper as &mut dyn Sweeper), &[])?;
        let obligations = if source.is_surely_undefined {
            Vec::new()
        } else {
            obligations(&mut stage, &source, &target, &|_, _| false).ok_or(Stop::TooLarge)?
        };
        Ok(Self { g, stage, source, target, obligations })
    }

    /// What holds of every input that matters: the environment is a real one and the source is defined.
    pub fn defined(&self) -> impl Iterator<Item = Term> {
        self.stage
            .assumptions
            .iter()
            .copied()
            .chain(self.source.undefined.iter().map(|cause| self.g.not(cause.condition)))
    }

    pub fn premises(&self) -> Premises {
        Premises::of(self.g, self.defined().chain([self.g.not(self.source.exceeded)]))
    }

    pub fn exceeded(&self) -> Term {
        self.g.or(self.source.exceeded, self.target.exceeded)
    }

    /// Where the source is defined and both sides finish within the bound.
    pub fn completes(&self) -> Term {
        self.g.and_not(self.g.all(self.defined()), self.exceeded())
    }

    /// Where the source does nothing but return poison.
    pub fn gives_only_poison(&self) -> Term {
        let g = self.g;
        g.all(self.source.lanes.iter().map(|lane| {
            let is_poison =
                if lane.result.is_empty() { FALSE } else { g.all(lane.result.iter().map(|scalar| scalar.poison)) };
            if is_poison == FALSE {
                return g.not(lane.enters);
            }
            let writes = lane
                .writes
                .iter()
                .filter(|write| !self.stage.memory.is_stack(write.block))
                .map(|write| write.condition);
            let is_quiet = g.and_not(
                g.and(g.is_zero(lane.history.events), g.eq(lane.ending, Ending::Returns.term(g))),
                g.any(writes),
            );
            g.implies(lane.enters, g.and(is_poison, is_quiet))
        }))
    }
}
