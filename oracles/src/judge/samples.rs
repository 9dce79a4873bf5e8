//! Runs terms in a batch of worlds.

use crate::term::{Graph, Op, Simulation, Term};
use crate::world::{PLAIN_WORLDS, Palette, World};
use std::rc::Rc;

pub struct Samples {
    pub worlds: Vec<World>,
    pub simulation: Simulation,
    /// How many of the last worlds have made room for counterexamples.
    learned: usize,
}

impl Samples {
    pub fn new(palette: &Rc<Palette>, indices: std::ops::Range<u64>) -> Self {
        Self::of(indices.map(|index| World::new(palette, index)).collect())
    }

    pub fn of(worlds: Vec<World>) -> Self {
        Self { simulation: Simulation::new(worlds.len()), worlds, learned: 0 }
    }

    pub fn keep_first(&mut self, count: usize) {
        if count < self.worlds.len() {
            self.worlds.truncate(count);
            *self = Self::of(std::mem::take(&mut self.worlds));
        }
    }

    pub fn run(&mut self, g: &Graph, roots: &[Term]) {
        let worlds = &self.worlds;
        self.simulation.run(g, roots, |term, node, sample, operands| match node.op {
            Op::Input(symbol) => worlds[sample].answer(symbol, node.width, operands),
            _ => worlds[sample].choice(term.index() as u64, node.width),
        });
    }

    /// The worlds in which the condition holds, by index.
    pub fn satisfying(&mut self, g: &Graph, condition: Term) -> Vec<usize> {
        self.run(g, &[condition]);
        self.simulation.satisfying(condition).collect()
    }

    pub fn ever_holds(&mut self, g: &Graph, condition: Term) -> bool {
        !self.satisfying(g, condition).is_empty()
    }

    /// Takes in a world that told two terms apart, while there is room. Says whether there was.
    pub fn learn(&mut self, world: World) -> bool {
        let has_room = self.learned + 2 * (PLAIN_WORLDS as usize) < self.worlds.len() / 2;
        if has_room {
            self.learned += 1;
            let slot = self.worlds.len() - self.learned;
            self.worlds[slot] = world;
            self.simulation.clear();
        }
        has_room
    }
}
