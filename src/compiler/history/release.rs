//! Checks changes of the OpenStack release, for the plane and for each service.

use super::Lock;
use crate::compiler::parse::Spec;
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::Stage;
use crate::model::{Release, Rollback};
use crate::syntax::diagnostic::{Code, Place, Report};

pub fn check(spec: &Spec, plane: &Plane, old: &Lock, new: &Lock, report: &mut Report) {
    let rollback = plane.settings.upgrade.rollback;
    let place = spec.plane_document.at("spec.openStackRelease");
    check_step("openStackRelease", old.release, new.release, rollback, &place, report);
    let mut rolls_back = rollback == Some(Rollback { from: old.release, to: new.release });
    for service in plane.services.iter().filter(|service| service.descriptor.schema.is_some()) {
        let (key, place) = (service.key(), &service.software.release_place);
        let (Some(before), Some(after)) = (old.services.get(key), new.services.get(key)) else { continue };
        let (from, to) = (before.release, after.release);
        rolls_back |= rollback == Some(Rollback { from, to });
        if (from, to) != (old.release, new.release) {
            check_step(key, from, to, rollback, place, report);
        }
        if from != to && before.stages != after.stages {
            let message = "this changes a release and the Flux stages at once, so Flux could upgrade in the old order";
            let help = "turn backups, the runner or other stages on or off in one commit, let it land, and change the \
                        release in the next";
            report.add(Code::GraphChange, place.clone(), message, help);
        }
        if to == from.next() && !after.stages.contains(&Stage::Backup) {
            let message = format!("no backup is taken before the upgrade to {to}, and a restore is the only way back");
            let help = "back the database up before you merge, or first set `spec.backup` in the Environment";
            report.add(Code::NoBackup, place.clone(), message, help);
        }
    }
    if new.release > old.release {
        outdated_images(spec, old, new, report);
    }
    if rollback.is_some() && !rolls_back {
        let help = "remove it once the rollback has landed, or it will let a later mistake through";
        report.add(Code::NoEffect, spec.environment_document.at("spec.upgrade.rollback"), "this lifts no veto", help);
    }
}

/// Warns about each image override that keeps a service on the old release while the plane is upgraded.
fn outdated_images(spec: &Spec, old: &Lock, new: &Lock, report: &mut Report) {
    for service in spec.declarations() {
        let (Some(before), Some(after)) = (old.services.get(&service.key), new.services.get(&service.key)) else {
            continue;
        };
        let is_outdated = match service.spec.tagged_release() {
            Some(release) => release < new.release,
            None => after.image.is_some() && before.image == after.image && before.release < after.release,
        };
        if is_outdated && !service.folder.has_own_version() {
            let message = format!("this override keeps {} from getting the code of {}", service.key, new.release);
            let help = format!("name an image of {}, or remove the override", new.release);
            report.add(Code::ImageHoldsRelease, service.at("image"), message, help);
        }
    }
}

fn check_step(
    subject: &str,
    from: Release,
    to: Release,
    rollback: Option<Rollback>,
    place: &Place,
    report: &mut Report,
) {
    if to < from && rollback != Some(Rollback { from, to }) {
        let message = format!(
            "{subject} downgrade from \"{from}\" to \"{to}\" is not permitted; database migrations are not reversible"
        );
        let help = format!(
            "to abort an upgrade, or along with `spec.restore`, set \
             `spec.upgrade.rollback: {{from: \"{from}\", to: \"{to}\"}}` in the Environment"
        );
        report.add(Code::Downgrade, place.clone(), message, help);
    } else if to > from.next() {
        let message = format!("{subject} upgrade from \"{from}\" to \"{to}\" skips a release (UpgradePathInvalid)");
        let help = format!("upgrade to \"{}\" first, and let that finish", from.next());
        report.add(Code::SkippedRelease, place.clone(), message, help);
    }
}
