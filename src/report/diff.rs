//! Two texts side by side.

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;
use similar::{Algorithm, DiffTag};

/// Longer listings are left to the finding's folder.
const MOST_LINES: usize = 400;

#[derive(Debug, PartialEq, Serialize)]
pub struct Row<'a> {
    left: Option<&'a str>,
    right: Option<&'a str>,
    changed: bool,
}

pub fn side_by_side<'a>(left: &'a str, right: &'a str) -> Vec<Row<'a>> {
    let (left, right) = (lines(left), lines(right));
    let runs = similar::capture_diff_slices(Algorithm::Myers, &left, &right).into_iter().map(|run| run.as_tag_tuple());
    let rows = runs.flat_map(|(tag, old, new)| {
        let pairs = left[old].iter().copied().zip_longest(right[new].iter().copied()).map(EitherOrBoth::left_and_right);
        pairs.map(move |(left, right)| Row { left, right, changed: tag != DiffTag::Equal })
    });
    rows.collect()
}

fn lines(text: &str) -> Vec<&str> {
    let mut lines = text.trim().lines();
    let mut shown: Vec<_> = lines.by_ref().take(MOST_LINES).collect();
    shown.extend(lines.next().map(|_| "; the rest is in the finding's folder"));
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn equal_lines_stay_level() {
        let rows = super::side_by_side("a\nb\nc\nd", "a\nx\nd");
        let rows: Vec<_> = rows.iter().map(|row| (row.left, row.right, row.changed)).collect();
        let (a, d) = ((Some("a"), Some("a"), false), (Some("d"), Some("d"), false));
        assert_eq!(rows, [a, (Some("b"), Some("x"), true), (Some("c"), None, true), d]);
    }
}
