//! Refuses a release that is older than the oldest supported one, unless the previous lock already has that release.

use super::Lock;
use crate::compiler::parse::Spec;
use crate::model::Release;
use crate::syntax::diagnostic::{Code, Place, Report};

pub fn floor(spec: &Spec, old: Option<&Lock>, report: &mut Report) {
    let mut check = |release: Release, before: Option<Release>, place: Place| {
        if release >= Release::OLDEST_SUPPORTED {
            return;
        }
        if before == Some(release) {
            let message = format!(
                "\"{release}\" is below {0}, the oldest release that forgec supports; the unchanged value is admitted, \
                 but the {0} configuration is rendered for it",
                Release::OLDEST_SUPPORTED
            );
            report.add(
                Code::ReleaseBelowFloor,
                place,
                message,
                format!("upgrade to {} or later", Release::OLDEST_SUPPORTED),
            );
        } else {
            let help = "use a later one; upgrade a running plane with the tool that manages it now, then bring it here";
            report.add(Code::ReleaseTooOld, place, release.too_old_message(), help);
        }
    };
    let plane_release = spec.plane.spec.open_stack_release;
    check(plane_release, old.map(|old| old.release), spec.plane_document.at("spec.openStackRelease"));
    for service in spec.declarations() {
        let before = old.and_then(|old| old.services.get(&service.key)).map(|locked| locked.release);
        match (service.spec.tagged_release(), service.spec.open_stack_release) {
            (Some(release), _) => check(release, before, service.at("image.tag")),
            (None, Some(release)) => check(release, before, service.at("openStackRelease")),
            // The plane may stay on an unsupported release, but no new service may be installed with that release.
            (None, None) if before.is_none() && old.is_some_and(|old| old.release == plane_release) => {
                check(plane_release, None, service.at(""));
            }
            (None, None) => {}
        }
    }
}
