//! Verdicts and witnesses as people read them.

use crate::{Mismatch, Row, Verdict, Witness};
use std::fmt;

pub fn solver_version() -> String {
    z3::full_version().to_string()
}

/// One line, without the witness.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = |undef_inputs: &bool| if *undef_inputs { "" } else { " (for arguments that are not undef)" };
        match self {
            Self::Proved { undef_inputs } => write!(f, "proved{}", inputs(undef_inputs)),
            Self::Bounded { unroll, lanes, undef_inputs } => {
                let limits = [unroll.map(|n| format!("{n} iterations")), lanes.map(|n| format!("{n} lanes"))];
                let limits: Vec<_> = limits.into_iter().flatten().collect();
                write!(f, "bounded: proved up to {}{}", limits.join(" and "), inputs(undef_inputs))
            }
            Self::Unchanged => f.write_str("unchanged"),
            Self::Tested { inputs, reason } => {
                write!(f, "tested: {inputs} inputs agree, but there is no proof: {reason}")
            }
            Self::Vacuous => f.write_str("vacuous: the source is undefined or poison on every input"),
            Self::Unsupported(construct) => write!(f, "unsupported: {construct}"),
            Self::ModelDependent { reason, .. } => write!(f, "model-dependent: {reason}"),
            Self::Miscompile { witness } => write!(f, "miscompile: {}", witness.kind),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UndefinedBehaviour => "the target has undefined behaviour where the source has none",
            Self::Poison => "the target gives poison where the source gives a value",
            Self::Value => "the target gives another value",
            Self::Memory => "the target leaves other contents in memory",
            Self::Effects => "the target has other effects",
        })
    }
}

/// A table with a column for each lane.
impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = Row { label: "lane".into(), cells: self.lanes.iter().map(u32::to_string).collect() };
        let heading = Some(&heading).filter(|_| !self.lanes.is_empty());
        let rows = || heading.into_iter().chain(&self.inputs).chain(&self.differences);
        let label_width = rows().map(|row| row.label.chars().count()).max().unwrap_or(0);
        let columns = rows().filter(|row| row.cells.len() > 1).flat_map(|row| &row.cells);
        let cell_width = columns.map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (title, rows) in [("Inputs", &self.inputs), ("Differences", &self.differences)] {
            if !rows.is_empty() {
                writeln!(f, "{title}:")?;
                for Row { label, cells } in heading.into_iter().chain(rows) {
                    let cells: String = cells.iter().map(|cell| format!("  {cell:cell_width$}")).collect();
                    writeln!(f, "  {label:label_width$}{}", cells.trim_end())?;
                }
            }
        }
        Ok(())
    }
}
