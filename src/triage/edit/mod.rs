//! The edits that the reducer tries, in stages.
//!
//! An edit may leave its function broken: [`Draft::finish`] puts a new argument in place of each value that is gone.
//! So no edit brings in `undef` or poison, and whatever does not matter to the failure ends up as an argument.

mod control;
mod decoration;
mod draft;
mod globals;
mod lanes;
mod steps;
mod values;
mod window;

pub use steps::halfway;

use super::case::{Case, definitions};
use draft::Draft;
use lockstep_ir::{Function, Module};
use std::ops::Range;

/// Lists the edits of one kind for a function of a module.
type Stage = fn(&Module, &Function, &mut Edits);

/// The boldest first.
const STAGES: [Stage; 14] = [
    globals::drop_roots,
    window::windows,
    plain_forms,
    decoration::drop_all,
    globals::drop_definitions,
    values::return_earlier,
    control::skip_blocks,
    values::drop_instructions,
    control::fold_branches,
    control::merge_blocks,
    lanes::narrow_vectors,
    values::bypass,
    values::simplify_operands,
    decoration::drop_each,
];

/// An edit of one of the first stages changes so much that the search starts over.
const LEAPING_STAGES: usize = 3;

/// A place in the list of all edits.
#[derive(Clone, Copy, Default)]
pub struct Position {
    stage: usize,
    edit: usize,
}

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

/// The result of every edit that makes `case` lighter, from `start` round to it again. With each comes the place
/// to go on from if it is kept.
pub fn candidates(case: &Case, start: Position, keep_target: bool) -> impl Iterator<Item = (Position, Case)> {
    let onwards = (start.stage..STAGES.len())
        .map(move |stage| (stage, if stage == start.stage { start.edit } else { 0 }..usize::MAX));
    let again =
        (0..=start.stage).map(move |stage| (stage, 0..if stage == start.stage { start.edit } else { usize::MAX }));
    onwards.chain(again).flat_map(move |(stage, numbers)| {
        let edits = definitions(&case.module).flat_map(move |function| {
            let mut edits = Edits::default();
            STAGES[stage](&case.module, function, &mut edits);
            let free = !edits.0.is_empty() && case.is_free(&function.name);
            edits.0.into_iter().map(move |edit| (function, free, edit))
        });
        edits.enumerate().take(numbers.end).skip(numbers.start).filter_map(move |(number, (function, free, edit))| {
            let mut draft = Draft::new(case, function, free, keep_target);
            edit(&mut draft)?;
            let candidate = draft.finish().filter(|candidate| is_a_step(case, candidate))?;
            // The list shrinks with the case, so step back a little.
            let next = Position { stage, edit: number.saturating_sub(2) };
            Some((if stage < LEAPING_STAGES { Position::default() } else { next }, candidate))
        })
    })
}

fn is_a_step(from: &Case, to: &Case) -> bool {
    to.weight < from.weight && to.hazards <= from.hazards && lockstep_ir::verify(&to.module).is_ok()
}

/// Several finishing touches at once, which saves a small function a run of the compiler for each.
fn plain_forms(_: &Module, function: &Function, edits: &mut Edits) {
    const TOUCHES: [fn(&mut Draft) -> Option<()>; 3] =
        [values::free_constants, decoration::drop_flags, lanes::scalarize];
    if function.instructions().count() > 8 {
        return;
    }
    for chosen in (0..1 << TOUCHES.len()).rev() {
        edits.add(move |draft| {
            decoration::drop_surroundings(draft)?;
            let mut touches = TOUCHES.iter().enumerate().rev().filter(|(bit, _)| chosen >> bit & 1 == 1);
            touches.try_for_each(|(_, touch)| touch(draft))
        });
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

#[cfg(test)]
mod tests {
    use super::*;
    use lockstep_generators::{Config, Profile, generate};
    use lockstep_ir::LlvmVersion;

    fn case(text: &str) -> Case {
        Case::whole(&crate::input::parse(text.as_bytes()).unwrap())
    }

    /// The reduction that a compiler would lead to if it failed on the texts that `fails` accepts.
    fn reduced(mut case: Case, fails: impl Fn(&str) -> bool) -> Case {
        loop {
            let next = candidates(&case, Position::default(), false).find(|(_, next)| fails(&next.text));
            match next {
                Some((_, next)) => case = next,
                None => return case,
            }
        }
    }

    #[test]
    fn generated_functions_come_down_to_the_one_instruction_that_matters() {
        for seed in 0..30 {
            let case = Case::whole(&generate(seed, &Config::new(Profile::default(), LlvmVersion::LATEST)));
            for operation in ["= select ", "= icmp ", " store "].into_iter().filter(|&word| case.text.contains(word)) {
                let text = reduced(case.clone(), |text| text.contains(operation)).text;
                assert_eq!(text.lines().filter(|line| line.starts_with("  ")).count(), 2, "{text}");
                assert!(!text.contains("poison") && !text.contains("undef"), "{text}");
            }
        }
    }

    #[test]
    fn no_step_makes_the_source_undefined() {
        let slot = "define i8 @g(i8 %x) {\n%p = alloca i8\nstore i8 %x, ptr %p\n%v = load i8, ptr %p\nret i8 %v\n}";
        let text = reduced(case(slot), |text| text.contains("alloca") && text.contains("load i8, ptr %v")).text;
        assert!(text.contains("store"), "{text}");

        let division = "define i8 @g(i8 %x) {\n%v = udiv i8 %x, 7\nret i8 %v\n}";
        let text = reduced(case(division), |text| text.contains("udiv") && !text.contains(", %a")).text;
        assert!(text.contains("udiv i8 %a0, 1"), "{text}");

        let looping = "define void @g(ptr %p) {\nbr label %l\nl:\n%c = load volatile i1, ptr %p\nbr i1 %c, label %l, label %x\nx:\nret void\n}";
        let text = reduced(case(looping), |text| text.matches("label %bb1").count() == 2).text;
        assert!(text.contains("br i1 %v"), "{text}");
    }
}
