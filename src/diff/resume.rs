//! When a change removes `suspend`, Flux also applies everything that was merged during the suspension.

use super::effect::{Effect, Kind, Subject};
use super::{Diff, Snapshot, between};
use crate::kubernetes::object::{Object, Unit};

/// Whether any stage is suspended in `old` and running in `new`.
pub fn resumes(old: &Snapshot, new: &Snapshot) -> bool {
    let is_suspended = |stage: &&Object| stage.unit == Unit::Flux && stage.body["spec"]["suspend"] == true;
    let running: Vec<_> =
        new.of_kind("Kustomization").filter(|stage| !is_suspended(stage)).map(Object::identity).collect();
    old.of_kind("Kustomization").filter(is_suspended).any(|stage| running.contains(&stage.identity()))
}

impl Diff {
    /// `applied` is the last render before the suspension. If it is known, the effects are predicted from it instead.
    pub fn add_effects_of_resuming(&mut self, old_name: &str, applied: Option<&Snapshot>, new: &Snapshot) {
        let reason = match applied {
            Some(applied) => {
                self.effects = between(&self.name, old_name, applied, new).effects;
                "Flux resumes. The effects here include all that was merged while it was suspended"
            }
            None => {
                "Flux resumes, and applies all that was merged while it was suspended. Git has no earlier render, \
                     so those effects are not listed here"
            }
        };
        self.effects.push(Effect::new(Kind::Manual, Subject::environment(&self.name), reason));
        self.effects.sort_by_key(|effect| effect.kind);
    }
}
