//! Sharing work among the cores.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError, mpsc};

use rayon::prelude::*;

/// What `work` makes of each item, in their order. It starts with the largest, so that the cores finish together.
pub fn largest_first<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut queue: Vec<_> = items.into_iter().enumerate().collect();
    queue.sort_by_key(|(_, item)| Reverse(size(item)));
    let mut results: Vec<_> = queue.into_iter().par_bridge().map(|(index, item)| (index, work(item))).collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// What `store` makes of what `make` makes of each item, in any order.
///
/// Threads that create files wait for each other in the kernel. So while anything is left to make, only this one stores.
pub fn with_one_writer<T: Send, M: Send, R: Send>(
    items: Vec<T>,
    make: impl Fn(T) -> M + Sync,
    store: impl Fn(M) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.into_iter());
    let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let make_next = || {
        let item = queue().next();
        item.map(&make)
    };
    let ((sender, made), mut results) = (mpsc::channel(), Vec::new());
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads() {
            scope.spawn(|_| std::iter::from_fn(make_next).for_each(|it| _ = sender.send(it)));
        }
        while queue().len() > 0 {
            results.extend(made.try_recv().ok().or_else(make_next).map(&store));
        }
    });
    results.par_extend(Vec::from_iter(made.try_iter()).into_par_iter().map(&store));
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_results_keep_the_order_of_the_items() {
        let doubled = largest_first(0..100, |number| number % 7, |number| number * 2);
        assert_eq!(doubled, (0..200).step_by(2).collect::<Vec<_>>());
    }

    #[test]
    fn each_item_is_made_and_stored_once_on_any_number_of_threads() {
        for (threads, count) in [(1, 0), (1, 500), (2, 1), (2, 500), (9, 500)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut results = pool.install(|| with_one_writer((0..count).collect(), |it| it * 2, |it| it + 1));
            results.sort_unstable();
            assert_eq!(results, (1..count * 2).step_by(2).collect::<Vec<i32>>());
        }
    }
}
