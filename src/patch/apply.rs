//! Applies hunks to a file in memory, and remembers where each line came from.

use super::diff::{Edit, Hunk};

/// How many lines of context at each end of a hunk may differ from the file.
const MAX_FUZZ: usize = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub text: String,
    pub origin: LineOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineOrigin {
    /// This line, counted from 1, of the unpatched file.
    Stock(u32),
    /// Added by the patch at this place in the stack.
    Patch(usize),
}

#[derive(Debug)]
pub struct Applied {
    pub lines: Vec<Line>,
    pub removed: Vec<Line>,
    /// One for each hunk.
    pub placements: Vec<Placement>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// How many lines further down than its header says the hunk was found.
    pub offset: isize,
    pub fuzz: usize,
}

/// The index of a hunk whose old lines are nowhere in the file.
#[derive(Debug, PartialEq)]
pub struct Misfit(pub usize);

pub fn stock_lines(text: &str) -> Vec<Line> {
    text.lines().zip(1..).map(|(text, number)| Line { text: text.into(), origin: LineOrigin::Stock(number) }).collect()
}

pub fn text_of(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [line.text.as_str(), "\n"]).collect()
}

pub fn apply(old: &[Line], hunks: &[Hunk], patch: usize) -> Result<Applied, Misfit> {
    let mut result = Applied { lines: Vec::new(), removed: Vec::new(), placements: Vec::new() };
    let mut found = Vec::new();
    let mut offset = 0;
    for (index, hunk) in hunks.iter().enumerate() {
        let place = (0..=MAX_FUZZ).find_map(|fuzz| locate(old, hunk, offset, fuzz, &found)).ok_or(Misfit(index))?;
        offset = place.placement.offset;
        result.placements.push(place.placement);
        found.push(place);
    }
    // Functions move between releases, so hunks need not land in their own order.
    found.sort_by_key(|place| place.start);
    let mut next = 0;
    for place in found {
        result.lines.extend_from_slice(&old[next..place.start]);
        next = place.start;
        for (edit, text) in place.edits {
            match edit {
                Edit::Add => result.lines.push(Line { text: text.clone(), origin: LineOrigin::Patch(patch) }),
                Edit::Keep => result.lines.push(old[next].clone()),
                Edit::Remove => result.removed.push(old[next].clone()),
            }
            next += usize::from(*edit != Edit::Add);
        }
    }
    result.lines.extend_from_slice(&old[next..]);
    Ok(result)
}

/// Where a hunk's edits, without the context around them, fall in the old file.
struct Place<'a> {
    start: usize,
    end: usize,
    edits: &'a [(Edit, String)],
    placement: Placement,
}

/// Finds the match nearest to where the hunk is expected that overlaps no earlier hunk.
fn locate<'a>(old: &[Line], hunk: &'a Hunk, offset: isize, fuzz: usize, taken: &[Place]) -> Option<Place<'a>> {
    let is_context = |(edit, _): &&(Edit, String)| *edit == Edit::Keep;
    let leading = hunk.lines.iter().take_while(is_context).count();
    let trailing = hunk.lines[leading..].iter().rev().take_while(is_context).count();
    let (cut_front, cut_back) = (fuzz.min(leading), fuzz.min(trailing));
    let wanted: Vec<&str> = hunk.lines[cut_front..hunk.lines.len() - cut_back]
        .iter()
        .filter(|(edit, _)| *edit != Edit::Add)
        .map(|(_, text)| text.trim_end())
        .collect();
    if wanted.is_empty() && fuzz > 0 {
        return None;
    }
    let stated = hunk.old_start + cut_front;
    (0..=old.len().checked_sub(wanted.len())?)
        .filter(|&at| wanted.iter().zip(&old[at..]).all(|(wanted, line)| *wanted == line.text.trim_end()))
        .map(|at| Place {
            start: at + leading - cut_front,
            end: at + wanted.len() - (trailing - cut_back),
            edits: &hunk.lines[leading..hunk.lines.len() - trailing],
            placement: Placement { offset: at as isize - stated as isize, fuzz },
        })
        .filter(|place| taken.iter().all(|other| place.end < other.start || other.end < place.start))
        .min_by_key(|place| place.placement.offset.abs_diff(offset))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch::diff;

    /// Applies hunks to a file whose lines are the characters of `file`.
    fn patched(file: &str, hunks: &str) -> Result<(String, Vec<(isize, usize)>), Misfit> {
        let diffs = diff::parse(&format!("--- a\n+++ b\n{hunks}")).unwrap();
        let text: String = file.chars().flat_map(|line| [line, '\n']).collect();
        let applied = apply(&stock_lines(&text), &diffs[0].files[0].hunks, 0)?;
        let placements = applied.placements.iter().map(|place| (place.offset, place.fuzz)).collect();
        Ok((text_of(&applied.lines).replace('\n', ""), placements))
    }

    const HUNK: &str = "@@ -3,5 +3,5 @@\n a\n b\n-c\n+C\n d\n e\n";

    #[test]
    fn a_hunk_moves_to_the_nearest_match() {
        assert_eq!(patched("..abcde", HUNK), Ok(("..abCde".into(), vec![(0, 0)])));
        assert_eq!(patched("abcde..abcde", HUNK), Ok(("abCde..abcde".into(), vec![(-2, 0)])));
    }

    #[test]
    fn only_the_outermost_context_may_differ() {
        assert_eq!(patched("...XbcdY", HUNK), Ok(("...XbCdY".into(), vec![(1, 1)])));
        assert_eq!(patched("..aXcde", HUNK), Err(Misfit(0)));
        assert_eq!(patched("", HUNK), Err(Misfit(0)));
    }

    #[test]
    fn an_exact_match_beats_a_nearer_fuzzy_one() {
        assert_eq!(patched("..XbcdYabcde", HUNK), Ok(("..XbcdYabCde".into(), vec![(5, 0)])));
    }

    #[test]
    fn hunks_may_land_out_of_order_but_not_on_each_other() {
        let two = format!("{HUNK}@@ -20,2 +20,3 @@\n x\n+!\n y\n");
        assert_eq!(patched("xyabcde", &two).unwrap().0, "x!yabCde");
        assert_eq!(patched("abcde", &HUNK.repeat(2)), Err(Misfit(1)));
    }
}
