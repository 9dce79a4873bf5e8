//! Threads with stacks deep enough for the oracle.

use anyhow::Result;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

pub fn deep_thread() -> thread::Builder {
    thread::Builder::new().stack_size(256 << 20)
}

pub fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Does `work` for each item on up to `jobs` threads, each with a state of its own, and hands the results to `take`
/// in the items' order as they become ready. With one job or item it all happens on the calling thread.
pub fn in_order<'a, T: Sync, S: Default, R: Send>(
    items: &'a [T],
    jobs: usize,
    work: impl Fn(&mut S, &'a T) -> R + Sync,
    mut take: impl FnMut(&'a T, R) -> Result<()>,
) -> Result<()> {
    let jobs = jobs.min(items.len());
    if jobs <= 1 {
        let mut state = S::default();
        return items.iter().try_for_each(|item| take(item, work(&mut state, item)));
    }
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, jobs) {
            deep_thread().spawn_scoped(scope, move || {
                let mut state = S::default();
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    if items.get(index).is_none_or(|item| sender.send((index, work(&mut state, item))).is_err()) {
                        break;
                    }
                }
            })?;
        }
        let (mut ready, mut taken) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            ready.insert(index, result);
            while let Some(result) = ready.remove(&taken) {
                take(&items[taken], result)?;
                taken += 1;
            }
        }
        Ok(())
    })
}
