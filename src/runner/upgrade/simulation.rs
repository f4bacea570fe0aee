//! Drives the decisions through random crashes, Job results and spec changes, against a model of the guard and of Flux.

use fastrand::Rng;
use serde_json::json;

use super::*;
use crate::model::managed::{Status, Truth};

const RELEASES: [&str; 3] = ["2026.1", "2026.2", "2027.1"];

#[derive(Default)]
struct World {
    release: usize,
    config: u32,
    is_held: bool,
    /// The database's record, and whether its contract has begun.
    record: Record,
    irreversible: bool,
    /// The release of the Deployment's template, and of its oldest pod.
    template: usize,
    pods: usize,
    /// Each with the release that it runs.
    jobs: Vec<(SchemaJob, usize)>,
    progress: Progress,
    now: i64,
    reasons: Vec<String>,
}

impl World {
    fn schema(&self) -> Schema {
        let job = |kind| json!({"metadata": {"name": format!("{kind}-{}-{}", self.release, self.config)}});
        Schema {
            release: RELEASES[self.release].to_owned(),
            before_rollout: job("sync"),
            after_rollout: (!self.is_held).then(|| job("contract")),
            rollouts: Vec::new(),
            reads: Vec::new(),
        }
    }

    fn inputs(&self) -> String {
        format!("{}-{}", self.release, self.config)
    }

    /// One pass, of which only `writes` reach the API server before the runner dies.
    fn pass(&mut self, writes: u8) {
        let (schema, inputs) = (self.schema(), self.inputs());
        let jobs: Vec<_> = self.jobs.iter().map(|(job, _)| job.clone()).collect();
        let rolled_out = (self.template, self.pods) == (self.release, self.release);
        let seen = Seen { jobs: &jobs, inputs: &inputs, rolled_out, now: self.now };
        if writes == 0 {
            return;
        }
        let progress = advance(&schema, &self.progress, &seen);
        self.reasons.extend(notices(&self.progress, &progress).into_iter().map(|notice| notice.reason));
        self.progress = progress;
        match act(&schema, &self.progress, &seen) {
            _ if writes == 1 => {}
            Action::Rest | Action::Sleep(_) => {}
            Action::Delete(name) => {
                let (job, _) = self.jobs.iter_mut().find(|(job, _)| job.name == name).unwrap();
                let must_end = matches!(job.step, Step::Expand | Step::Migrate);
                assert!(!must_end || job.state != JobState::Running, "a phase was cut short");
                job.state = JobState::Stopping;
            }
            Action::Start => {
                let (step, name) = (self.progress.step, job::name(&schema, self.progress.step).unwrap());
                assert!(jobs.iter().all(|job| job.ending().is_some() && job.name != name), "two Jobs overlap");
                assert!(step != Step::Contract || self.pods == self.release, "the contract precedes the rollout");
                let job = SchemaJob { name, step, attempt: Some(self.progress.attempt), state: JobState::Waiting };
                self.jobs.push((job, self.release));
            }
        }
    }

    /// What `services/_common/schema.py` does to the record.
    fn guard(&mut self, step: Step, release: usize, fails: bool) -> Outcome {
        let (name, record) = (RELEASES[release], &mut self.record);
        let installed = RELEASES.iter().position(|release| *release == record.installed).unwrap();
        let is_open = matches!(record.state, State::Upgrading | State::Aborted);
        let is_target = record.state == State::Upgrading && record.target == name;
        match (step, record.phase.as_str()) {
            (Step::Contract, "RollingUpdate" | "Contracting") if is_target => {
                (self.irreversible, record.phase) = (fails, "Contracting".to_owned());
                if !fails {
                    *record = Record { state: State::Idle, installed: name.to_owned(), ..Record::default() };
                }
            }
            _ if fails => {}
            (Step::Expand, "Expanding") if is_target => record.phase = "Migrating".to_owned(),
            (Step::Migrate, "Migrating") if is_target => record.phase = "RollingUpdate".to_owned(),
            (Step::Sync, "Contracting") if is_target => {}
            (Step::Sync, _) if release == installed + 1 => {
                (record.state, record.target, record.phase) = (State::Upgrading, name.into(), "Expanding".into());
            }
            (Step::Sync, _) if release != installed || self.irreversible => return Outcome::Skipped,
            (Step::Sync, _) if is_open => (record.state, record.phase) = (State::Aborted, String::new()),
            _ => {}
        }
        if fails { Outcome::Failed } else { Outcome::Succeeded }
    }

    fn run_job(&mut self, fails: bool, is_silent: bool) {
        let Some(index) = self.jobs.iter().position(|(job, _)| job.ending().is_none()) else { return };
        let (job, release) = self.jobs[index].clone();
        self.jobs[index].0.state = match job.state {
            JobState::Waiting => JobState::Running,
            JobState::Running => {
                let outcome = self.guard(job.step, release, fails);
                JobState::Ended(Ending {
                    outcome,
                    record: (!is_silent).then(|| self.record.clone()),
                    lines: Vec::new(),
                })
            }
            _ => return drop(self.jobs.remove(index)),
        };
    }

    /// Flux applies `serve` once the resource says so for the current spec.
    fn flux(&mut self) {
        let says_so = conditions(&self.schema(), &self.progress)[1].status == Truth::True;
        if says_so && self.progress.inputs == self.inputs() {
            let (record, name) = (&self.record, RELEASES[self.release]);
            let is_migrated = record.target == name && ["RollingUpdate", "Contracting"].contains(&&*record.phase);
            assert!(is_migrated || (record.installed == name && !self.irreversible), "pods meet the wrong schema");
            self.template = self.release;
        }
    }

    fn settle(&mut self) {
        for _ in 0..60 {
            self.now += LONGEST_RETRY;
            self.pass(2);
            self.run_job(false, false);
            self.flux();
            self.pods = self.template;
        }
    }
}

fn installed() -> World {
    let record = Record { state: State::Idle, installed: RELEASES[0].to_owned(), ..Record::default() };
    let mut world = World { record, ..World::default() };
    world.settle();
    world
}

#[test]
fn nothing_overlaps_no_contract_is_early_and_every_history_can_be_finished() {
    let mut reasons = Vec::new();
    for seed in 0..300 {
        let (mut dice, mut world) = (Rng::with_seed(seed), installed());
        for _ in 0..600 {
            match dice.u8(..100) {
                0..2 => world.release = dice.usize(..RELEASES.len()),
                2 => world.config = dice.u32(..2),
                3 => world.is_held = dice.bool(),
                // Someone deletes a Job.
                4 => {
                    if let Some((job, _)) = world.jobs.last_mut() {
                        job.state = JobState::Stopping;
                    }
                }
                5..45 => world.pass(dice.u8(..4)),
                45..75 => world.run_job(dice.u8(..5) == 0, dice.u8(..10) == 0),
                75..85 => world.flux(),
                85..90 => world.pods = world.template,
                _ => world.now += dice.i64(0..60),
            }
        }
        (world.is_held, world.config) = (false, 2);
        world.settle();
        let open = if world.record.state == State::Idle { &world.record.installed } else { &world.record.target };
        (world.release, world.config) = (RELEASES.iter().position(|release| release == open).unwrap(), 3);
        world.settle();
        assert_eq!((world.progress.step, world.record.state), (Step::Done, State::Idle), "seed {seed}");
        assert_eq!((&world.progress.record, world.pods), (&world.record, world.release), "seed {seed}");
        reasons.append(&mut world.reasons);
    }
    for reason in ["UpgradeComplete", "UpgradeAborted", "ExpandFailed", "MigrateFailed", "ContractFailed"] {
        assert!(reasons.iter().any(|seen| seen == reason), "no history led to {reason}");
    }
}

#[test]
fn an_upgrade_shows_the_four_phases_and_then_clears_its_target() {
    let (mut world, mut shown) = (installed(), Vec::new());
    world.release = 1;
    for round in 0..40 {
        world.pass(2);
        let mut status = Status { progress: world.progress.clone(), ..Status::default() };
        publish(&mut status);
        let fields = [status.upgrade_phase, status.installed_release, status.target_release];
        shown.push(fields.into_iter().flatten().collect::<Vec<_>>().join(" "));
        world.run_job(false, false);
        world.flux();
        world.pods = if round > 20 { world.template } else { world.pods };
    }
    shown.dedup();
    let phases =
        ["Expanding", "Migrating", "RollingUpdate", "Contracting"].map(|phase| format!("{phase} 2026.1 2026.2"));
    assert_eq!(shown, [&["2026.1".to_owned()], &phases[..], &["2026.2".to_owned()]].concat());
    assert_eq!(world.reasons, ["UpgradeInitiated", "UpgradeComplete"]);
}

#[test]
fn a_hold_or_an_abort_stops_a_contract_job_that_has_not_reached_the_schema() {
    for (release, is_held, state) in [(1, true, State::Upgrading), (0, false, State::Aborted)] {
        let mut world = World { release: 1, is_held: true, ..installed() };
        world.settle();
        world.is_held = false;
        world.pass(2);
        world.run_job(false, false);
        assert!(world.jobs.iter().any(|(job, _)| (job.step, &job.state) == (Step::Contract, &JobState::Running)));

        (world.release, world.is_held) = (release, is_held);
        world.settle();
        assert_eq!((world.record.state, world.record.installed.as_str()), (state, RELEASES[0]));
    }
}
