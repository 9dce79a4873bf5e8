//! Proves a lowering's obligations one by one. Those that share a choice of the source must be proved together.

use super::lowering::Lowering;
use super::obligations::Obligation;
use crate::machine::Value;
use crate::prover::{Budget, Claim, Outcome, PathPremises, Premises, Prover, groups, shared_terms};
use crate::term::{FALSE, Graph, Op, Term};
use crate::world::World;
use rustc_hash::FxHashSet;

/// An obligation with the conjuncts that its premises do not state outright.
struct Open<'l> {
    obligation: &'l Obligation,
    /// That the source's value is not poison.
    own_premises: Premises,
    goals: Vec<Term>,
}

/// One claim to prove, for one obligation or for several.
struct Task<'l> {
    goal: Term,
    premises: Vec<&'l Premises>,
    members: Vec<&'l Obligation>,
}

fn reduce<'l>(g: &Graph, obligation: &'l Obligation, global: &Premises, paths: &mut PathPremises) -> Option<Open<'l>> {
    let mut goal = obligation.holds.certain;
    // Refinement is "the source is poison, or ...", and the first half is better used as a premise.
    let poison = obligation.source.first().map_or(FALSE, |scalar| scalar.poison);
    let node = g.node(goal);
    if let (Op::Or, &[a, b]) = (node.op, node.operands()) {
        goal = [(a, b), (b, a)].into_iter().find(|halves| halves.0 == poison).map_or(goal, |halves| halves.1);
    }
    if global.value_of(g, obligation.certainly_holds(g)) == Some(true) {
        return None;
    }
    let (own_premises, path) = (Premises::of(g, [g.not(poison)]), paths.under(g, obligation.premise, global));
    let value = |term: Term| [&own_premises, path, global].iter().find_map(|premises| premises.value_of(g, term));
    let is_impossible = [&own_premises, path]
        .iter()
        .flat_map(|premises| premises.conjuncts())
        .any(|&premise| global.value_of(g, premise) == Some(false));
    let mut goals = if is_impossible || value(goal) == Some(true) { Vec::new() } else { g.conjuncts(goal) };
    goals.retain(|&goal| value(goal) != Some(true));
    (!goals.is_empty()).then_some(Open { obligation, own_premises, goals })
}

/// Whether every obligation is among the premises.
pub fn is_evident(lowering: &Lowering) -> bool {
    let (global, mut paths) = (std::cell::LazyCell::new(|| lowering.premises()), PathPremises::default());
    lowering.obligations.iter().all(|obligation| reduce(lowering.g, obligation, &global, &mut paths).is_none())
}

pub fn settle(lowering: &Lowering, prover: &mut Prover, base: &World, budget: Budget) -> Outcome {
    let (g, choices) = (lowering.g, &lowering.stage.choices);
    let (global, mut paths) = (lowering.premises(), PathPremises::default());
    let open: Vec<Open> =
        lowering.obligations.iter().filter_map(|obligation| reduce(g, obligation, &global, &mut paths)).collect();
    let wholes: Vec<Term> = open.iter().map(|open| open.obligation.certainly_holds(g)).collect();
    let pickable = choices.pickable(&g.variables(&[&wholes[..], global.conjuncts()].concat()));
    let in_source: FxHashSet<Term> = g.cone(global.conjuncts(), |_| true).into_iter().collect();
    let mut tasks = Vec::new();
    let mut seen = FxHashSet::default();
    let choices_of = |whole| {
        if pickable.is_empty() {
            Vec::new()
        } else {
            g.variables(&[whole]).into_iter().filter(|variable| pickable.contains(variable)).collect()
        }
    };
    for (group, has_choices) in groups(&wholes, choices_of) {
        let members: Vec<&Obligation> = group.iter().map(|&index| open[index].obligation).collect();
        let &[only] = &group[..] else {
            tasks.push(Task {
                goal: g.all(group.iter().map(|&index| wholes[index])),
                premises: vec![&global],
                members,
            });
            continue;
        };
        let Open { obligation, own_premises, goals } = &open[only];
        let goals = if has_choices { vec![g.all(goals.iter().copied())] } else { goals.clone() };
        let goals = goals.into_iter().filter(|&goal| seen.insert((goal, obligation.premise, own_premises.conjuncts())));
        tasks.extend(goals.map(|goal| Task {
            goal,
            premises: vec![&global, paths.known(obligation.premise), own_premises],
            members: members.clone(),
        }));
    }
    // A first, short pass keeps one hard claim from hiding an easy counterexample to another.
    for share in [0.25, 1.0] {
        let share = if tasks.len() == 1 { 1.0 } else { share };
        let mut undecided = Vec::new();
        for task in tasks {
            let terms = |pick: fn(&Obligation) -> &Value| {
                task.members
                    .iter()
                    .flat_map(|&member| pick(member))
                    .flat_map(|scalar| scalar.terms())
                    .collect::<Vec<_>>()
            };
            let (source, target) = (terms(|member| &member.source), terms(|member| &member.target));
            let shared = shared_terms(g, &source, &target);
            let is_shared =
                |term: Term| if source.is_empty() { in_source.contains(&term) } else { shared.contains(&term) };
            let claim = Claim {
                goal: task.goal,
                premises: &task.premises,
                is_shared: &is_shared,
                pickable: &pickable,
                twin: &|variable| choices.twin(variable),
            };
            match prover.prove(g, &claim, base, budget.share(share)) {
                Outcome::Holds { .. } => {}
                Outcome::Unknown if share < 1.0 && !budget.is_spent() => undecided.push(task),
                outcome => return outcome,
            }
        }
        tasks = undecided;
    }
    Outcome::Holds { picked: Vec::new(), given: Vec::new() }
}
