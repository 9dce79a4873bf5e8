//! The worker process: compiles a batch, judges its functions and triages those that fail.

use super::attempt::{Attempt, Side};
use super::hits::{self, Filer};
use super::protocol::{self, Filing, Judgement, Message, PROOF_TIME, Request, Stage, Task};
use crate::check::Part;
use crate::outcome::{Outcome, VerdictKind};
use anyhow::{Context, Result};
use lockstep_ir::Name;
use lockstep_oracles::{Oracle, Verdict};
use std::io;
use std::time::{Duration, Instant};

/// A batch that is compiled gets this long to be judged even after the campaign's time is up.
const GRACE: Duration = Duration::from_secs(1);

/// Answers the requests on standard input until it ends.
pub fn serve() -> Result<()> {
    let mut worker = Worker { oracle: Oracle::default(), filer: Filer::new() };
    for line in io::stdin().lines() {
        let result = worker.run(&serde_json::from_str(&line?)?);
        tell(&result.map_or_else(|error| Message::Error(format!("{error:#}")), |()| Message::Done))?;
    }
    Ok(())
}

fn tell(message: &Message) -> Result<()> {
    Ok(protocol::send(&mut io::stdout(), message)?)
}

struct Worker {
    oracle: Oracle,
    filer: Filer,
}

impl Worker {
    fn run(&mut self, request: &Request) -> Result<()> {
        let started = Instant::now();
        let module = lockstep_ir::read(request.module.as_bytes()).context("a batch cannot be read back")?;
        let name = |task: &Task| Some(module.functions.get_key_value(task.function.as_deref()?)?.0);
        let names: Vec<_> = request.tasks.iter().filter_map(name).cloned().collect();
        let sides = request.compilers.iter().map(|compiler| Side::compile(compiler, &module, &names, request));
        let sides = sides.collect::<Result<Vec<_>>>()?;
        tell(&Message::Compiled(sides.last().map(Side::rules).unwrap_or_default()))?;

        let time_left = request.time_left.map(|left| left.max(started.elapsed() + GRACE));
        let (mut avoid, mut has_triaged) = (&request.avoid[..], false);
        self.filer.repeats.seen.extend_from_slice(&request.seen);
        for task in &request.tasks[request.range.clone()] {
            if time_left.is_some_and(|left| started.elapsed() > left) {
                break;
            }
            let judgement = self.judge(request, &sides, name(task), task.seed, std::mem::take(&mut avoid))?;
            let judgement = judgement.unwrap_or_default();
            has_triaged |= !judgement.findings.is_empty() && !judgement.presumed;
            tell(&Message::Judged(judgement))?;
        }
        if has_triaged { tell(&Message::Learned(self.filer.repeats.seen.clone())) } else { Ok(()) }
    }

    /// None if a side left the function out.
    fn judge(
        &mut self,
        request: &Request,
        sides: &[Side],
        name: Option<&Name>,
        seed: u64,
        avoid: &[Stage],
    ) -> Result<Option<Judgement>> {
        let Some(parts) = sides.iter().map(|side| side.part(name)).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let outputs = match parts[..] {
            [stock, patched] => output(stock, name).zip(output(patched, name)).map(<[String; 2]>::from),
            _ => None,
        };
        // What both sides made alike is judged once, as the patched side's.
        let alike = outputs.as_ref().is_some_and(|[stock, patched]| stock == patched);
        let attempts = sides.iter().zip(parts).skip(usize::from(alike));
        let attempts = attempts.map(|(side, part)| Attempt::test(side, part, name, &mut self.oracle));
        let Some(mut attempts) = attempts.collect::<Option<Vec<_>>>() else { return Ok(None) };

        if !avoid.contains(&Stage::Proving) {
            self.prove(request, &mut attempts, seed)?;
        }
        let (first, last) = (&attempts[0], &attempts[attempts.len() - 1]);
        let mut judgement = Judgement {
            verdict: Some(last.outcome.kind()),
            stock_verdict: (sides.len() > 1).then(|| first.outcome.kind()),
            differs: if outputs.is_some() { !alike } else { first.outcome.kind() != last.outcome.kind() },
            outputs: outputs.filter(|_| request.keep_outputs && !alike),
            reason: reason(&last.outcome),
            ..Judgement::default()
        };
        let Some(filing) = &request.filing else { return Ok(Some(judgement)) };
        let share = (!avoid.contains(&Stage::Triaging)).then_some(request.triage_share);
        for hit in hits::hits(&attempts) {
            tell(&Message::Begins(Stage::Triaging))?;
            let id = match filing {
                Filing::Identify => share.and_then(|_| self.filer.identify(&hit, &mut self.oracle)),
                Filing::Save(out) => {
                    let (id, presumed) = self.filer.file(out, &hit, share, &mut self.oracle)?;
                    judgement.presumed |= presumed;
                    Some(id)
                }
            };
            judgement.findings.extend(id.filter(|id| !judgement.findings.contains(id)));
        }
        Ok(Some(judgement))
    }

    /// Gives the solver some of what testing left open. The choice depends on the function alone, not on the clock.
    fn prove(&mut self, request: &Request, attempts: &mut [Attempt], seed: u64) -> Result<()> {
        // Where two toolchains differ is where a patch's bugs are.
        let percent = u64::from(request.prove) * if attempts.len() > 1 { 5 } else { 1 };
        let drawn = (seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % 100 < percent;
        // The origin of one side's miscompile depends on the other side's verdict. That may be found on the way.
        for index in (0..attempts.len()).chain(0..attempts.len() - 1) {
            let needed = attempts.iter().any(|attempt| attempt.outcome.kind() == VerdictKind::Miscompile);
            let attempt = &mut attempts[index];
            if (drawn || needed) && attempt.outcome.kind() == VerdictKind::Tested {
                tell(&Message::Begins(Stage::Proving))?;
                attempt.prove(request.oracle.timeout.unwrap_or(PROOF_TIME), &mut self.oracle);
            }
        }
        Ok(())
    }
}

/// The function as compiled, with all that it depends on.
fn output(part: &Part, name: Option<&Name>) -> Option<String> {
    let name = name?;
    Some(part.compiled.output(Some(name))?.extract([name]).to_string())
}

fn reason(outcome: &Outcome) -> Option<String> {
    match outcome {
        Outcome::Judged(Verdict::Unsupported(unsupported)) => Some(unsupported.construct.clone()),
        Outcome::Failed(failure) if !outcome.kind().is_finding() => Some(failure.message.clone()),
        _ => None,
    }
}
