//! Whether goto/join code is conformant: whether GenX hardware, with its one execution mask register, can run it.
//!
//! Code that is not still has a meaning, so this check is separate from refinement. It applies to the output of a
//! conformance pass and to whatever follows that.

use crate::Subject;
use lockstep_ir::analysis::callees_first;
use lockstep_ir::analysis::simdcf::{
    ExecutionMasks, Interfaces, Jump, MaskProblem, SimdFunction, backward_jump, check_webs, extracted, flag_field,
    is_filler, jumps, landing, simd_op,
};
use lockstep_ir::lane_ops::SimdOp;
use lockstep_ir::{InstId, Op};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ConformanceRule {
    /// Each use of an execution mask names the latest one on every path.
    OneLiveMask = 1,
    /// An execution mask comes from a goto, a join, a phi of such masks or a function that passes it in and out.
    MaskOrigin,
    /// It feeds only what can read the register.
    MaskUse,
    /// In the block of a goto, or of a join that branches, only `extractvalue` uses the result.
    ResultInBlock,
    /// Resume masks form one web for each join, with one live value.
    ResumeWeb,
    /// The scalar result feeds only its block's branch, and without that a goto falls into a join.
    ScalarResult,
    /// A goto or branching join ends its block, and jumps forward to a join that starts one.
    BlockLayout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("goto/join rule {} ({rule}) is broken: {detail}", *rule as u8)]
pub struct Violation {
    pub rule: ConformanceRule,
    pub detail: String,
    /// The line of the instruction at fault; 0 if it was built in memory.
    pub line: u32,
}

/// Reports the first rule that a function breaks. One without gotos and joins breaks none.
pub fn check_conformance(Subject { module, function }: Subject) -> Result<(), Violation> {
    let functions = callees_first(module, [function]);
    if functions.iter().flat_map(|function| function.instructions()).all(|(_, inst)| simd_op(module, inst).is_none()) {
        return Ok(());
    }
    let mut callees = Interfaces::default();
    for callee in functions {
        let interface = ExecutionMasks::new(&SimdFunction::new(module, callee), &callees, true).interface;
        callees.extend(interface.map(|interface| (callee.name.clone(), interface)));
    }
    let simd = SimdFunction::new(module, function);
    let mut check = Check { simd: &simd, broken: Vec::new() };
    check.masks(&callees);
    check.branches();
    match check.broken.into_iter().min_by_key(|&(rule, ..)| rule) {
        Some((rule, at, problem)) => Err(violation(&simd, rule, at, &problem)),
        None => Ok(()),
    }
}

fn violation(simd: &SimdFunction, rule: ConformanceRule, at: InstId, problem: &str) -> Violation {
    let inst = &simd.function.insts[at];
    let subject = match (&inst.name, &simd.function.blocks[simd.block_of(at)].name) {
        (Some(name), _) => format!("%{name}"),
        (None, Some(block)) => format!("an instruction in %{block}"),
        (None, None) => "an instruction".into(),
    };
    let place = if inst.line == 0 { String::new() } else { format!(" (line {})", inst.line) };
    Violation { rule, detail: format!("{subject}{place} {problem}"), line: inst.line }
}

struct Check<'a> {
    simd: &'a SimdFunction<'a>,
    broken: Vec<(ConformanceRule, InstId, String)>,
}

impl Check<'_> {
    fn require(&mut self, holds: bool, rule: ConformanceRule, at: InstId, problem: &str) {
        if !holds {
            self.broken.push((rule, at, problem.into()));
        }
    }

    fn masks(&mut self, callees: &Interfaces) {
        use ConformanceRule::*;
        for fault in ExecutionMasks::new(self.simd, callees, true).faults() {
            let (rule, problem) = match fault.problem {
                MaskProblem::Stale => (OneLiveMask, "uses an execution mask that is not the latest on every path"),
                MaskProblem::Foreign => (MaskOrigin, "needs an execution mask, and is given another value"),
                MaskProblem::Forbidden => (MaskUse, "cannot read an execution mask, and needs a `get.em` copy"),
            };
            self.broken.push((rule, fault.user, problem.into()));
        }
        if let Err(fault) = check_webs(self.simd) {
            self.broken.push((ResumeWeb, fault.at, fault.problem.to_string()));
        }
    }

    fn branches(&mut self) {
        let simd = self.simd;
        let jumps = jumps(simd);
        let by_block: FxHashMap<_, _> = jumps.iter().map(|jump| (jump.from, *jump)).collect();
        for (call, _) in simd.insts() {
            let Some((op, flag)) = simd.op(call).and_then(|op| Some((op, flag_field(op)?))) else { continue };
            let jump = by_block.get(&simd.block_of(call)).copied().filter(|jump| jump.call == call);
            let ends_block = op == SimdOp::Goto || jump.is_some();
            self.results(call, flag, jump, ends_block);
            if ends_block {
                self.block_end(call, jump);
            }
        }
        if let Some(jump) = backward_jump(simd, &jumps) {
            self.require(false, ConformanceRule::BlockLayout, jump.call, "jumps backward in every order of the blocks");
        }
    }

    fn results(&mut self, call: InstId, flag: u32, jump: Option<Jump>, ends_block: bool) {
        use ConformanceRule::*;
        let (simd, block) = (self.simd, self.simd.block_of(call));
        for &(extract, _) in simd.uses(call) {
            let Some((_, field)) = extracted(&simd.function.insts[extract]) else {
                let rule = if ends_block && simd.block_of(extract) == block { ResultInBlock } else { MaskUse };
                self.require(false, rule, extract, "uses the whole result of a goto or join");
                continue;
            };
            for &(user, _) in simd.uses(extract) {
                let (op, in_block) = (&simd.function.insts[user].op, simd.block_of(user) == block);
                if field == flag {
                    let is_branch = jump.is_some() && in_block && *op == Op::Br;
                    self.require(
                        is_branch,
                        ScalarResult,
                        user,
                        "uses a scalar result, but is not the branch that ends its block",
                    );
                } else {
                    let is_early = ends_block && in_block && *op != Op::Phi;
                    self.require(!is_early, ResultInBlock, user, "uses a mask in the block whose branch makes it");
                }
            }
        }
    }

    fn block_end(&mut self, call: InstId, jump: Option<Jump>) {
        use ConformanceRule::*;
        let (simd, block) = (self.simd, self.simd.block_of(call));
        let is_own_extract = |id: InstId| extracted(&simd.function.insts[id]).is_some_and(|(from, _)| from == call);
        let mut backwards = simd.function.blocks[block].insts.iter().copied().rev().skip(1);
        let last = backwards.find(|&id| !is_own_extract(id) && !is_filler(&simd.function.insts[id]));
        self.require(last == Some(call), BlockLayout, call, "does not end its block");
        match (jump, simd.function.successors(block)) {
            (Some(jump), _) => {
                self.require(landing(simd, jump.target).1, BlockLayout, call, "jumps to a block that no join starts")
            }
            (None, successors) => {
                let falls = matches!(*successors, [next] if landing(simd, next).1);
                self.require(falls, ScalarResult, call, "neither branches nor falls straight into a join");
            }
        }
    }
}

#[cfg(test)]
mod tests;
