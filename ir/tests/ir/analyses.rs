//! The analyses against their definitions, on random graphs.

use lockstep_ir::analysis::{Cfg, Dominators, Loops};
use lockstep_ir::{BlockId, EntityRef, Function, Inst, Name, Op, Type};
use rand::{RngExt, SeedableRng};
use std::collections::BTreeSet;

fn graph(successors: impl IntoIterator<Item = Vec<usize>>) -> Function {
    let mut function = Function::new(Name::new("f"), Type::Void, []);
    for targets in successors {
        let block = function.add_block(None);
        let blocks = targets.into_iter().map(BlockId::new).collect();
        function.append(block, Inst { blocks, ..Inst::new(Op::IndirectBr, Type::Void, []) });
    }
    function
}

fn random_graphs() -> impl Iterator<Item = Function> {
    let mut random = rand_pcg::Pcg64::seed_from_u64(4);
    (0..1500).map(move |_| {
        let size = random.random_range(2..14);
        graph((0..size).map(|block| {
            let mut targets: Vec<_> = (0..random.random_range(0..3)).map(|_| random.random_range(1..size)).collect();
            targets.extend((block + 1 < size && random.random_bool(0.7)).then_some(block + 1));
            targets
        }))
    })
}

/// The blocks on paths from `start` that take only the edges allowed.
fn reached(function: &Function, start: BlockId, allowed: impl Fn(BlockId, BlockId) -> bool) -> BTreeSet<BlockId> {
    let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(from) = pending.pop() {
        pending.extend(function.successors(from).iter().filter(|&&to| allowed(from, to) && seen.insert(to)));
    }
    seen
}

#[test]
fn a_dominator_is_on_every_path() {
    for function in random_graphs() {
        let (cfg, entry) = (Cfg::new(&function), function.order[0]);
        let dominators = Dominators::new(&cfg);
        let live = reached(&function, entry, |_, _| true);
        assert_eq!(cfg.reverse_post_order().iter().copied().collect::<BTreeSet<_>>(), live);
        for &candidate in &function.order {
            let around = reached(&function, entry, |_, to| to != candidate);
            for &block in &function.order {
                let dominates = candidate == entry || !around.contains(&block);
                assert_eq!(dominators.dominates(candidate, block), dominates);
                if cfg.is_reachable(candidate) && cfg.is_reachable(block) {
                    let mut above = std::iter::successors(Some(block), |&below| dominators.immediate(below));
                    let common = above.find(|&above| dominators.dominates(above, candidate));
                    assert_eq!(Some(dominators.common(block, candidate)), common);
                }
                if let Some(parent) = dominators.immediate(block) {
                    assert_eq!(dominates && candidate != block, dominators.dominates(candidate, parent));
                    assert!(dominators.children(parent).contains(&block) && cfg.position(parent) < cfg.position(block));
                }
            }
        }
    }
}

#[test]
fn a_loop_is_what_reaches_a_latch_without_passing_the_header() {
    let (mut nested, mut irreducible) = (0, 0);
    for function in random_graphs() {
        let cfg = Cfg::new(&function);
        let dominators = Dominators::new(&cfg);
        let (loops, live) = (Loops::new(&cfg, &dominators), cfg.reverse_post_order());
        let is_back_edge = |from, to| function.successors(from).contains(&to) && dominators.dominates(to, from);
        for &header in live {
            let reaches_latch = |&start: &BlockId| {
                let onward = reached(&function, start, |_, to| to != header);
                dominators.dominates(header, start) && onward.into_iter().any(|latch| is_back_edge(latch, header))
            };
            let body: Vec<_> = live.iter().copied().filter(reaches_latch).collect();
            assert_eq!(loops.headed_by(header).map_or(Vec::new(), |id| loops.blocks(id)), body);
            if let Some(id) = loops.headed_by(header) {
                assert!(function.order.iter().all(|block| loops.contains(id, *block) == body.contains(block)));
            }
            let around: Vec<_> = loops.iter().map(|(id, _)| id).filter(|&id| loops.contains(id, header)).collect();
            assert_eq!(loops.innermost(header), around.last().copied());
            if let Some(&id) = around.last() {
                assert_eq!(
                    (loops[id].depth as usize, loops[id].parent),
                    (around.len(), around.iter().rev().nth(1).copied())
                );
            }
            nested += usize::from(around.len() > 1);
        }
        let closes_cycle = |&from: &BlockId| {
            let mut onward = function.successors(from).iter().filter(|&&to| !is_back_edge(from, to));
            onward.any(|&to| reached(&function, to, |from, to| !is_back_edge(from, to)).contains(&from))
        };
        assert_eq!(loops.is_reducible(), !live.iter().any(closes_cycle));
        irreducible += usize::from(!loops.is_reducible());
    }
    assert!(nested > 100 && irreducible > 100, "{nested} {irreducible}");
}

#[test]
fn loops_may_nest_a_hundred_thousand_deep() {
    let depth = 100_000;
    let headers = (0..=depth).map(|block| vec![block + 1]);
    let latches = (0..depth).map(|level| vec![depth - level, depth + level + 2]);
    let function = graph(headers.chain(latches).chain([Vec::new()]));
    let cfg = Cfg::new(&function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    assert_eq!(loops[loops.innermost(BlockId::new(depth)).unwrap()].depth as usize, depth);
    assert_eq!(loops.blocks(loops.headed_by(BlockId::new(1)).unwrap()).len(), 2 * depth);
}
