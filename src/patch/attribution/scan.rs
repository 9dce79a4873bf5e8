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

    /// None if another failure hides whether it does. Far dearer than the output.
    fn fails(&mut self, depth: usize) -> Result<Option<bool>>;
}

/// The index of the patch with which the input is first seen to fail as it does at the top of the stack, or not to, after
/// it last did as on the stock side.
///
/// Another bug may fail both ends, or a proof may run out of time. Then it is the one patch that changes the output.
pub fn responsible(patches: usize, stock_fails: bool, depths: &mut impl Depths) -> Result<Option<usize>> {
    let verdicts_tell = depths.fails(patches)?.unwrap_or(false) != stock_fails;
    let (stock, mut after) = (depths.output(0)?, depths.output(patches)?);
    let (mut changing, mut suspect) = (Vec::new(), None);
    for patch in (0..patches).rev() {
        let before = depths.output(patch)?;
        if before != after {
            if verdicts_tell {
                suspect.get_or_insert(patch);
                match depths.fails(patch)?.or((before == stock).then_some(false)) {
                    Some(fails) if fails == stock_fails => return Ok(suspect),
                    Some(_) => suspect = None,
                    None => {}
                }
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

    /// A letter for the output of each depth, in upper case where it fails, and `?` where that is hidden.
    impl Depths for &[u8] {
        type Output = u8;

        fn output(&mut self, depth: usize) -> Result<u8> {
            Ok(self[depth])
        }

        fn fails(&mut self, depth: usize) -> Result<Option<bool>> {
            Ok((self[depth] != b'?').then(|| self[depth].is_ascii_uppercase()))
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
    fn a_build_that_fails_in_another_way_neither_breaks_nor_fixes() {
        assert_eq!(["aB?B", "a??B", "??BB"].map(blamed(false)), [Some(0), Some(2), Some(1)]);
        assert_eq!(["A?b", "Ab?b", "AA?"].map(blamed(true)), [Some(1), Some(0), Some(1)]);
    }

    #[test]
    fn where_the_ends_fail_alike_a_patch_must_make_the_whole_difference() {
        assert_eq!(["AABBB", "aaaab"].map(blamed(false)), [Some(1), Some(3)]);
        assert_eq!(["AAAAA", "ABBCC", "abbba"].map(blamed(false)), [None; 3]);
    }
}
