//! Proves a lowering's obligations one by one. Those that share a choice of the source must be proved together.

use super::lowering::Lowering;
use super::obligations::Obligation;
use crate::prover::{Budget, Claim, Outcome, Premises, Prover, shared_terms};
use crate::term::{FALSE, TRUE, Term};
use crate::world::World;
use rustc_hash::{FxHashMap, FxHashSet};

/// The conjuncts of an obligation that its premises do not state outright, with those premises.
fn remaining(lowering: &Lowering, global: &Premises, obligation: &Obligation) -> (Premises, Vec<Term>) {
    let g = lowering.g;
    let mut local = Premises::of(g, [obligation.premise]);
    let mut goal = obligation.holds.certain;
    // Refinement is "the source is poison, or ...", and the first half is better used as a premise.
    if let Some(poison) = obligation.source.first().map(|scalar| scalar.poison).filter(|&poison| poison != FALSE) {
        local.add(g, g.not(poison));
        let node = g.node(goal);
        if let (crate::term::Op::Or, &[a, b]) = (node.op, node.operands()) {
            goal = if a == poison {
                b
            } else if b == poison {
                a
            } else {
                goal
            };
        }
    }
    let value = |term: Term| local.value_of(g, term).or(global.value_of(g, term));
    let is_impossible = local.conjuncts().iter().any(|&premise| global.value_of(g, premise) == Some(false));
    let goals = if is_impossible || value(goal) == Some(true) { Vec::new() } else { g.conjuncts(goal) };
    let goals = goals.into_iter().filter(|&goal| value(goal) != Some(true)).collect();
    (local, goals)
}

/// Whether every obligation is among the premises.
pub fn is_evident(lowering: &Lowering) -> bool {
    let global = std::cell::LazyCell::new(|| lowering.premises());
    lowering.obligations.iter().all(|obligation| remaining(lowering, &global, obligation).1.is_empty())
}

pub fn settle(lowering: &Lowering, prover: &mut Prover, base: &World, budget: Budget) -> Outcome {
    let (g, choices) = (lowering.g, &lowering.stage.choices);
    let global = lowering.premises();
    let open: Vec<_> = lowering
        .obligations
        .iter()
        .map(|obligation| (obligation, remaining(lowering, &global, obligation)))
        .filter(|(_, (_, goals))| !goals.is_empty())
        .collect();
    let wholes: Vec<Term> = open.iter().map(|(obligation, _)| obligation.certainly_holds(g)).collect();
    let pickable = choices.pickable(&g.variables(&[&wholes[..], global.conjuncts()].concat()));
    let in_source: FxHashSet<Term> = g.cone(global.conjuncts(), |_| true).into_iter().collect();
    let mut prove = |goal: Term, local: &Premises, members: &[&Obligation], budget: Budget| {
        let terms = |pick: fn(&Obligation) -> &crate::machine::Value| {
            members.iter().flat_map(|&member| pick(member)).flat_map(|scalar| scalar.terms()).collect::<Vec<_>>()
        };
        let (source, target) = (terms(|member| &member.source), terms(|member| &member.target));
        let shared = shared_terms(g, &source, &target);
        let is_shared = |term: Term| if source.is_empty() { in_source.contains(&term) } else { shared.contains(&term) };
        let claim = Claim {
            goal,
            premises: &[&global, local],
            is_shared: &is_shared,
            pickable: &pickable,
            twin: &|variable| choices.twin(variable),
        };
        prover.prove(g, &claim, base, budget)
    };
    let mut claims = Vec::new();
    let none = Premises::default();
    for (group, has_choices) in groups(&wholes, |whole| {
        g.variables(&[whole]).into_iter().filter(|variable| pickable.contains(variable)).collect()
    }) {
        let members: Vec<&Obligation> = group.iter().map(|&index| open[index].0).collect();
        match (&group[..], has_choices) {
            (&[only], false) => {
                claims.extend(open[only].1.1.iter().map(|&goal| (goal, &open[only].1.0, members.clone())))
            }
            (&[only], true) => claims.push((g.all(open[only].1.1.iter().copied()), &open[only].1.0, members)),
            _ => claims.push((g.all(group.iter().map(|&index| wholes[index])), &none, members)),
        }
    }
    // A first, short pass keeps one hard claim from hiding an easy counterexample to another.
    for share in [0.1, 1.0] {
        let mut undecided = Vec::new();
        let share = if claims.len() == 1 { 1.0 } else { share };
        for (goal, local, members) in claims {
            match prove(goal, local, &members, budget.share(share)) {
                Outcome::Holds { .. } => {}
                Outcome::Unknown if share < 1.0 => undecided.push((goal, local, members)),
                outcome => return outcome,
            }
        }
        claims = undecided;
    }
    Outcome::Holds { picked: Vec::new(), given: Vec::new() }
}

/// The indices of the terms, partitioned so that no two parts share a variable; and whether each part has any.
fn groups(terms: &[Term], variables: impl Fn(Term) -> Vec<Term>) -> Vec<(Vec<usize>, bool)> {
    let mut groups: Vec<(Vec<usize>, bool)> = Vec::new();
    let mut homes: FxHashMap<Term, usize> = FxHashMap::default();
    let mut merged_into: Vec<usize> = Vec::new();
    for (index, &term) in terms.iter().enumerate().filter(|(_, term)| **term != TRUE) {
        let (own, variables) = (groups.len(), variables(term));
        groups.push((vec![index], !variables.is_empty()));
        merged_into.push(own);
        for variable in variables {
            let Some(mut other) = homes.insert(variable, own) else { continue };
            while merged_into[other] != other {
                other = merged_into[other];
            }
            if other != own {
                merged_into[other] = own;
                let members = std::mem::take(&mut groups[other].0);
                groups[own].0.extend(members);
            }
        }
    }
    groups.retain(|group| !group.0.is_empty());
    groups
}
