//! Bisects a stack by depth: the number of its first patches that a build holds.

use anyhow::Result;

/// The index of a patch before which `fails` is as on the stock side, and after which it is not. None if the ends of
/// the stack do not differ so.
pub fn verdict_change(
    patches: usize,
    stock_fails: bool,
    mut fails: impl FnMut(usize) -> Result<bool>,
) -> Result<Option<usize>> {
    if fails(0)? != stock_fails || fails(patches)? == stock_fails {
        return Ok(None);
    }
    bisect(patches, |depth| Ok(fails(depth)? == stock_fails)).map(Some)
}

/// The index of the patch that by itself turns the stock build's output into the whole stack's, if one does.
pub fn sole_change<T: PartialEq>(patches: usize, mut output: impl FnMut(usize) -> Result<T>) -> Result<Option<usize>> {
    let (stock, patched) = (output(0)?, output(patches)?);
    if stock == patched {
        return Ok(None);
    }
    let patch = bisect(patches, |depth| Ok(output(depth)? == stock))?;
    Ok((output(patch + 1)? == patched).then_some(patch))
}

/// A depth that is like stock while the next is not, given that the whole stack is not.
fn bisect(patches: usize, mut is_like_stock: impl FnMut(usize) -> Result<bool>) -> Result<usize> {
    let (mut before, mut after) = (0, patches);
    while after - before > 1 {
        let middle = before.midpoint(after);
        *(if is_like_stock(middle)? { &mut before } else { &mut after }) = middle;
    }
    Ok(before)
}

#[cfg(test)]
mod tests {
    use super::{sole_change, verdict_change};

    #[test]
    fn finds_the_patch_that_breaks_or_fixes() {
        for culprit in 0..7 {
            assert_eq!(verdict_change(7, false, |depth| Ok(depth > culprit)).unwrap(), Some(culprit));
            assert_eq!(verdict_change(7, true, |depth| Ok(depth <= culprit)).unwrap(), Some(culprit));
        }
    }

    #[test]
    fn verdicts_that_agree_at_both_ends_blame_no_patch() {
        assert_eq!(verdict_change(4, false, |_| Ok(false)).unwrap(), None);
        assert_eq!(verdict_change(4, false, |_| Ok(true)).unwrap(), None);
    }

    #[test]
    fn output_blames_a_patch_only_if_it_makes_the_whole_difference() {
        let blamed = |outputs: &str| sole_change(outputs.len() - 1, |depth| Ok(outputs.as_bytes()[depth])).unwrap();
        assert_eq!(["abbbb", "aaabb", "aaaab"].map(blamed), [Some(0), Some(2), Some(3)]);
        assert_eq!(["aaaaa", "abbba", "abbcc"].map(blamed), [None; 3]);
    }
}
