//! The edits that the reducer tries, in stages.
//!
//! An edit may leave its function broken: [`Draft::finish`] puts a new argument in place of each value that is gone.
//! So no edit brings in `undef` or poison, and whatever does not matter to the failure ends up as an argument.

mod control;
mod decoration;
mod draft;
mod globals;
mod lanes;
mod values;
mod window;

use super::case::{Case, definitions};
use draft::Draft;
use lockstep_ir::{Function, Module};
use std::ops::Range;

/// A kind of edit.
pub struct Stage {
    propose: fn(&Module, &Function, &mut Edits),
    /// Whether an edit of this kind changes so much that the reduction should start over.
    pub leaps: bool,
}

/// The boldest first.
pub const STAGES: &[Stage] = &[
    Stage { propose: globals::drop_roots, leaps: true },
    Stage { propose: window::windows, leaps: true },
    Stage { propose: decoration::drop_all, leaps: false },
    Stage { propose: globals::drop_definitions, leaps: false },
    Stage { propose: values::return_earlier, leaps: false },
    Stage { propose: control::skip_blocks, leaps: false },
    Stage { propose: values::drop_instructions, leaps: false },
    Stage { propose: control::fold_branches, leaps: false },
    Stage { propose: control::merge_blocks, leaps: false },
    Stage { propose: lanes::narrow_vectors, leaps: false },
    Stage { propose: values::bypass, leaps: false },
    Stage { propose: values::simplify_operands, leaps: false },
    Stage { propose: decoration::drop_each, leaps: false },
];

/// Above this many instructions, a function gets only edits that take large parts away.
const LARGE: usize = 400;

/// Gives none if it does not apply.
type Edit = Box<dyn Fn(&mut Draft) -> Option<()>>;

#[derive(Default)]
struct Edits(Vec<Edit>);

impl Edits {
    fn add(&mut self, edit: impl Fn(&mut Draft) -> Option<()> + 'static) {
        self.0.push(Box::new(edit));
    }
}

impl Stage {
    /// The results of this stage's edits from number `start` on, each with its number. All are lighter than `case`.
    pub fn candidates(&self, case: &Case, start: usize, keep_target: bool) -> impl Iterator<Item = (usize, Case)> {
        let edits = definitions(&case.module).flat_map(move |function| {
            let mut edits = Edits::default();
            (self.propose)(&case.module, function, &mut edits);
            let free = case.is_free(&function.name);
            edits.0.into_iter().map(move |edit| (function, free, edit))
        });
        edits.enumerate().skip(start).filter_map(move |(number, (function, free, edit))| {
            let mut draft = Draft::new(case, function, free);
            edit(&mut draft)?;
            let candidate = draft.finish()?;
            let same_target = (&candidate.module.triple, &candidate.module.data_layout)
                == (&case.module.triple, &case.module.data_layout);
            let better = candidate.weight < case.weight && candidate.hazards <= case.hazards;
            (better && (same_target || !keep_target) && lockstep_ir::verify(&candidate.module).is_ok())
                .then_some((number, candidate))
        })
    }
}

fn is_large(function: &Function) -> bool {
    function.instructions().nth(LARGE).is_some()
}

/// `0..length` whole, in halves, in quarters and so on: down to single items, or to eighths if `coarse`.
fn spans(length: usize, coarse: bool) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length.max(1)), |&size| (size > 1).then(|| size.div_ceil(2)));
    let sizes = sizes.take(if coarse { 4 } else { usize::MAX });
    // From the end, since what comes later keeps what comes earlier alive.
    sizes.flat_map(move |size| (0..length).step_by(size).rev().map(move |start| start..length.min(start + size)))
}
