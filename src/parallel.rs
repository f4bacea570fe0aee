//! Sharing uneven work among the cores.

use std::cmp::Reverse;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_results_keep_the_order_of_the_items() {
        let doubled = largest_first(0..100, |number| number % 7, |number| number * 2);
        assert_eq!(doubled, (0..200).step_by(2).collect::<Vec<_>>());
    }
}
