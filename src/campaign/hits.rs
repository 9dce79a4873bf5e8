//! From a function's outcomes to the findings that it counts towards.

use super::attempt::Attempt;
use super::folder::save_finding;
use super::protocol::{FINISHING_TIME, TRIAGE_TIME};
use super::repeats::{Look, Repeats};
use crate::finding::{self, Cause, Origin};
use crate::outcome::{Outcome, VerdictKind};
use crate::triage::{self, Diagnosis, Dossier, Triage};
use anyhow::Result;
use lockstep_oracles::{Oracle, Verdict};
use std::path::Path;
use std::time::Instant;

/// A failure of one toolchain on one function.
pub struct Hit<'a> {
    attempt: &'a Attempt<'a>,
    /// What the other toolchain did.
    control: Option<&'a Attempt<'a>>,
    /// Its origin if the other toolchain gets the guilty pass's own input right, and if it does not.
    origins: [Origin; 2],
}

/// The hits among one attempt, or among the stock and the patched one.
pub fn hits<'a>(attempts: &'a [Attempt<'a>]) -> Vec<Hit<'a>> {
    let [stock, patched] = attempts else {
        let failing = attempts.iter().filter(|attempt| attempt.outcome.kind().is_finding());
        return failing.map(|attempt| Hit { attempt, control: None, origins: [Origin::Existing; 2] }).collect();
    };
    let mut hits = Vec::new();
    let stock_fails = stock.fails_beside(patched);
    if patched.fails_beside(stock) {
        let is_unknown =
            (stock.outcome.kind(), patched.outcome.kind()) == (VerdictKind::Unsupported, VerdictKind::Miscompile);
        let shared = if stock_fails || is_unknown { Origin::Existing } else { Origin::Exposed };
        hits.push(Hit { attempt: patched, control: Some(stock), origins: [Origin::Introduced, shared] });
    }
    if stock_fails {
        let is_fixed = shows_fix(stock.outcome.kind(), patched.outcome.kind(), true);
        let own = if is_fixed { Origin::Fixed } else { Origin::Existing };
        hits.push(Hit { attempt: stock, control: Some(patched), origins: [own, Origin::Existing] });
    }
    hits
}

impl Hit<'_> {
    fn look(&self) -> Option<Look> {
        let Outcome::Judged(Verdict::Miscompile { witness }) = &self.attempt.outcome else { return None };
        let hit = self.attempt.hit(None);
        let (pipeline, operations) =
            (hit.compiler.pipeline.clone(), triage::operations(hit.module, hit.function?, witness.kind));
        Some(Look { mismatch: witness.kind, origins: self.origins, pipeline, operations })
    }

    /// The hit as it was met, for when triage cannot handle it.
    fn untriaged(&self) -> Result<Dossier> {
        let Attempt { outcome, part, name, .. } = self.attempt;
        let origin = untriaged_origin(self.origins, outcome.kind(), self.control.map(|control| control.outcome.kind()));
        let target = part.compiled.output(*name);
        Dossier::untriaged(&self.attempt.hit(self.control), outcome, target.as_deref(), origin)
    }
}

/// Whether the patched build's verdict tells that a failure of stock may be gone. Triage fails where a miscompile is hard
/// to show again, so there, testing alone does not.
fn shows_fix(stock: VerdictKind, patched: VerdictKind, is_triaged: bool) -> bool {
    match (stock, patched) {
        (VerdictKind::Miscompile, VerdictKind::Tested) => is_triaged,
        // Triage tells whether that is the same bug.
        (VerdictKind::Miscompile, VerdictKind::Miscompile) => true,
        (VerdictKind::Miscompile, _) => {
            !patched.is_finding() && !matches!(patched, VerdictKind::Unsupported | VerdictKind::Refused)
        }
        _ => true,
    }
}

fn untriaged_origin([own, shared]: [Origin; 2], kind: VerdictKind, control: Option<VerdictKind>) -> Origin {
    let is_unconfirmed = own == Origin::Fixed && control.is_some_and(|patched| !shows_fix(kind, patched, false));
    if is_unconfirmed || control == Some(kind) { shared } else { own }
}

/// Finds each hit its finding, and saves the findings that are new.
pub struct Filer {
    triage: Triage,
    pub repeats: Repeats,
}

impl Filer {
    pub fn new() -> Self {
        Self { triage: Triage::grouping(), repeats: Repeats::default() }
    }

    /// The id of the hit's finding in the folder `out`, and whether that is only presumed. `share` is the percentage of
    /// the time that triage may take; none saves the hit as it is.
    pub fn file(&mut self, out: &Path, hit: &Hit, share: Option<u8>, oracle: &mut Oracle) -> Result<(String, bool)> {
        let (started, look) = (Instant::now(), hit.look());
        if let Some(id) = look.as_ref().zip(share).and_then(|(look, share)| self.repeats.presume(look, share)) {
            return Ok((id.into(), true));
        }
        let Some((id, cause, dossier)) = share.and_then(|_| self.triage(out, hit, oracle)) else {
            let dossier = hit.untriaged()?;
            save_finding(out, &dossier)?;
            return Ok((dossier.finding.id, false));
        };
        dossier.iter().try_for_each(|dossier| save_finding(out, dossier))?;
        if let Some(look) = look {
            self.repeats.learn(look, &id, &cause, dossier.is_some(), started.elapsed());
        }
        Ok((id, false))
    }

    /// The id that the hit's finding would have, if that rests on a reduction. A crash's rests on the compiler's own words,
    /// so another id there means another bug.
    pub fn identify(&self, hit: &Hit, oracle: &mut Oracle) -> Option<String> {
        let (diagnosis, origin) = self.diagnose(hit, oracle)?;
        diagnosis.is_reduced().then(|| diagnosis.cause.id(origin))
    }

    fn diagnose(&self, hit: &Hit, oracle: &mut Oracle) -> Option<(Diagnosis, Origin)> {
        let diagnosis = self.triage.diagnose(oracle, &hit.attempt.hit(hit.control), TRIAGE_TIME).ok()??;
        let mut origin = hit.origins[usize::from(diagnosis.exposed)];
        // A campaign's short proofs can miss that stock fails on this very input, and then the patch exposed nothing.
        if origin == Origin::Exposed && self.triage.confirms(oracle, &hit.control?.hit(None), TRIAGE_TIME).ok()? {
            origin = Origin::Existing;
        }
        Some((diagnosis, origin))
    }

    /// The finding's id and cause, and its dossier unless `out` has one. None if triage failed.
    fn triage(&self, out: &Path, hit: &Hit, oracle: &mut Oracle) -> Option<(String, Cause, Option<Dossier>)> {
        let (diagnosis, origin) = self.diagnose(hit, oracle)?;
        let (id, cause) = (diagnosis.cause.id(origin), diagnosis.cause.clone());
        if finding::folder(out, &id).exists() {
            return Some((id, cause, None));
        }
        let dossier = self.triage.document(oracle, diagnosis, origin, FINISHING_TIME).ok()?;
        Some((dossier.finding.id.clone(), cause, Some(dossier)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::campaign::attempt::Side;
    use crate::campaign::protocol::Request;
    use crate::compiler::{Compiler, Pipeline};
    use crate::outcome::FailureKind;
    use crate::toolchain::Toolchain;
    use {Origin::*, VerdictKind::*};

    /// Once the slot is gone, LLVM 16 folds the two casts wrongly.
    const CASTS_THROUGH_A_SLOT: &str = "define half @f(float %x) {
        %slot = alloca bfloat
        %short = fptrunc float %x to bfloat
        store bfloat %short, ptr %slot
        br label %next
      next:
        %bits = load half, ptr %slot
        ret half %bits
    }";

    /// The origin of that miscompile beside a stock side that runs these passes, with this first verdict.
    fn origin_beside(stock_passes: &str, stock_outcome: Outcome) -> Origin {
        let module = lockstep_ir::read(CASTS_THROUGH_A_SLOT.as_bytes()).unwrap();
        let (names, mut oracle) = (crate::check::visible_names(&module), Oracle::default());
        let compilers = [stock_passes, "sroa,instcombine"]
            .map(|passes| Compiler::new(Toolchain::find("16").unwrap(), Pipeline::new(passes)));
        let sides = compilers.each_ref().map(|side| Side::compile(side, &module, &names, &Request::default()).unwrap());
        let name = names.first();
        let mut attempts =
            sides.each_ref().map(|side| Attempt::test(side, side.part(name).unwrap(), name, &mut oracle).unwrap());
        attempts[0].outcome = stock_outcome;
        Filer::new().diagnose(&hits(&attempts)[0], &mut oracle).unwrap().1
    }

    #[test]
    fn a_bug_is_exposed_only_where_stock_gets_the_whole_input_right() {
        let tested = || Outcome::Judged(Verdict::Tested { inputs: 1, reason: "the time ran out".into() });
        assert_eq!(origin_beside("sroa", tested()), Exposed);
        assert_eq!(origin_beside("sroa,instcombine", tested()), Existing);
        assert_eq!(origin_beside("sroa", Outcome::failed(FailureKind::Unsupported, "inline assembly")), Existing);
    }

    #[test]
    fn testing_alone_confirms_no_fix_of_an_untriaged_miscompile() {
        let in_stock = |kind, patched| untriaged_origin([Fixed, Existing], kind, Some(patched));
        assert_eq!(in_stock(Miscompile, Tested), Existing);
        assert_eq!(in_stock(Miscompile, Miscompile), Existing);
        assert_eq!(in_stock(Miscompile, Crash), Existing);
        assert_eq!(in_stock(Miscompile, Proved), Fixed);
        assert_eq!(in_stock(Crash, Tested), Fixed);
        assert_eq!(untriaged_origin([Introduced, Exposed], Miscompile, Some(Tested)), Introduced);
    }
}
