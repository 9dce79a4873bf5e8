//! Finds the patch that decides what a stack makes of one input.
//!
//! A depth is the number of the stack's first patches that a build holds. One patch may undo another, so bisecting
//! could name one whose bug is long gone.

use anyhow::Result;
use itertools::Itertools;

/// One input in the builds of a stack.
pub trait Depths {
    type Output: PartialEq;

    fn output(&mut self, depth: usize) -> Result<Self::Output>;

    /// Far dearer than the output.
    fn fails(&mut self, depth: usize) -> Result<bool>;
}

/// The index of the last patch before which the input fails as it does, or does not, on the stock side.
///
/// Another bug may fail both ends, or a proof may run out of time. Then it is the one patch that changes the output.
pub fn responsible(patches: usize, stock_fails: bool, depths: &mut impl Depths) -> Result<Option<usize>> {
    let verdicts_tell = depths.fails(patches)? != stock_fails;
    let (mut after, mut changing) = (depths.output(patches)?, Vec::new());
    for patch in (0..patches).rev() {
        let before = depths.output(patch)?;
        if before != after {
            if verdicts_tell && depths.fails(patch)? == stock_fails {
                return Ok(Some(patch));
            }
            changing.push(patch);
        }
        after = before;
    }
    Ok(changing.into_iter().exactly_one().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for the output of each depth, in upper case where it fails.
    impl Depths for &[u8] {
        type Output = u8;

        fn output(&mut self, depth: usize) -> Result<u8> {
            Ok(self[depth])
        }

        fn fails(&mut self, depth: usize) -> Result<bool> {
            Ok(self[depth].is_ascii_uppercase())
        }
    }

    fn blamed(stock_fails: bool) -> impl Fn(&str) -> Option<usize> {
        move |builds| responsible(builds.len() - 1, stock_fails, &mut builds.as_bytes()).unwrap()
    }

    #[test]
    fn finds_the_patch_that_breaks_or_fixes_among_harmless_ones() {
        assert_eq!(["aBBBB", "abCDD", "abbbC"].map(blamed(false)), [Some(0), Some(1), Some(3)]);
        assert_eq!(["Abbbc", "ABBcd"].map(blamed(true)), [Some(0), Some(2)]);
    }

    #[test]
    fn a_patch_that_a_later_one_undoes_is_not_blamed() {
        assert_eq!(["aBaB", "aBBaC"].map(blamed(false)), [Some(2), Some(3)]);
        assert_eq!(blamed(true)("AbAb"), Some(2));
    }

    #[test]
    fn where_the_ends_fail_alike_a_patch_must_make_the_whole_difference() {
        assert_eq!(["AABBB", "aaaab"].map(blamed(false)), [Some(1), Some(3)]);
        assert_eq!(["AAAAA", "ABBCC", "abbba"].map(blamed(false)), [None; 3]);
    }
}
