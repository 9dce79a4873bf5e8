use crate::term::{TRUE, Term};
use rustc_hash::FxHashMap;

/// The indices of the terms, partitioned so that no two parts share a variable; and whether each part has any.
pub fn groups(terms: &[Term], variables: impl Fn(Term) -> Vec<Term>) -> Vec<(Vec<usize>, bool)> {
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
