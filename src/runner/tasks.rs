//! What the runs of a maintenance task say about it.

use super::view::{Notice, condition};
use crate::model::managed::{Condition, Outcome, Run, Truth};

/// The runs that ended after `last`, oldest first.
pub fn unseen(last: Option<&Run>, runs: impl Iterator<Item = Run>) -> Vec<Run> {
    let order = |run: &Run| (run.finished_at, run.job.clone());
    let mut unseen: Vec<_> = runs.filter(|run| Some(order(run)) > last.map(order)).collect();
    unseen.sort_by_key(order);
    unseen
}

pub fn notice(task: &str, run: &Run) -> Option<Notice> {
    let failed = || Notice::warning(&format!("{}Failed", title(task)), format!("the Job {} failed", run.job));
    (run.outcome == Outcome::Failed).then(failed)
}

pub fn state(task: &str, is_suspended: bool, last: Option<&Run>) -> Condition {
    let (status, reason, message) = match last.map(|run| (run.outcome, &run.job)) {
        _ if is_suspended => (Truth::True, "Suspended", "it does not run, and its work piles up".to_owned()),
        None => (Truth::True, "Scheduled", "it has not run yet".to_owned()),
        Some((Outcome::Succeeded, job)) => (Truth::True, "Succeeded", format!("the Job {job} succeeded")),
        Some((Outcome::Skipped, job)) => {
            (Truth::Unknown, "Skipped", format!("the Job {job} met an install or upgrade"))
        }
        Some((Outcome::Failed, job)) => (Truth::False, "Failed", format!("the Job {job} failed")),
    };
    condition(&format!("{}Ready", title(task)), status, reason, message)
}

/// `db-purge` is `DBPurge`.
fn title(task: &str) -> String {
    let word = |word: &str| {
        let capitals = if word.len() <= 2 { 2 } else { 1 };
        word.chars()
            .enumerate()
            .map(|(at, letter)| if at < capitals { letter.to_ascii_uppercase() } else { letter })
            .collect()
    };
    task.split('-').map(word).collect::<Vec<String>>().concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(finished_at: i64, outcome: Outcome) -> Run {
        Run { job: format!("job-{finished_at}"), outcome, finished_at, seconds: 1 }
    }

    #[test]
    fn each_run_counts_once_and_the_newest_decides() {
        let runs = [run(3, Outcome::Failed), run(1, Outcome::Failed), run(2, Outcome::Succeeded)];
        let new = unseen(Some(&runs[1]), runs.iter().cloned());
        assert_eq!(new, [runs[2].clone(), runs[0].clone()]);
        assert_eq!(unseen(new.last(), runs.iter().cloned()), []);
        let shown = state("db-purge", false, new.last());
        assert_eq!((shown.name.as_str(), shown.status), ("DBPurgeReady", Truth::False));
        assert_eq!(notice("db-purge", &runs[0]).unwrap().reason, "DBPurgeFailed");
        assert_eq!(notice("db-purge", &run(4, Outcome::Skipped)), None);
    }

    #[test]
    fn a_suspended_task_stays_true_under_its_own_reason() {
        let shown = state("trust-flush", true, Some(&run(1, Outcome::Failed)));
        assert_eq!((&*shown.name, shown.status, &*shown.reason), ("TrustFlushReady", Truth::True, "Suspended"));
    }
}
