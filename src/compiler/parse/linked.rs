//! Reads the other environments with which a plane shares its identity service or its platform.

use super::{Inputs, Spec, extends, from_files};
use crate::model::descriptor::Catalog;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;

/// The environments that a `sharedFrom` or a `sharedWith` names, and that could be read.
#[derive(Default)]
pub struct Linked<'a> {
    /// The environment that runs the identity service.
    pub provider: Option<Spec<'a>>,
    /// The environments that use this plane's identity service, each with the field that names it.
    pub regions: Vec<(Spec<'a>, Place)>,
    /// The environment that renders the platform.
    pub platform_owner: Option<Spec<'a>>,
    pub platform_sharers: Vec<Sharer<'a>>,
}

/// An environment that uses this one's platform.
pub struct Sharer<'a> {
    pub spec: Spec<'a>,
    /// The environments with which it shares an identity service.
    pub linked: Linked<'a>,
    /// The field that names it.
    pub place: Place,
}

pub fn linked<'a>(inputs: &Inputs, spec: &Spec, catalog: &'a Catalog, report: &mut Report) -> Linked<'a> {
    let mut linked = by_identity(inputs, spec, catalog, report);
    let Some(platform) = &spec.environment.spec.platform else { return linked };
    let field = Field::from("spec.platform");
    if let Some(name) = &platform.shared_from {
        let place = spec.environment_document.at(field.join("sharedFrom"));
        linked.platform_owner = read(inputs, name, catalog, (Code::Platform, &place), report);
        return linked;
    }
    for (index, name) in platform.shared_with.iter().enumerate() {
        let place = spec.environment_document.at(field.join("sharedWith").entry(index));
        if let Some(sharer) = read(inputs, name, catalog, (Code::Platform, &place), report) {
            let its_inputs = Inputs {
                name: Some(name),
                files: Vec::new(),
                location: inputs.location.clone(),
                path_in_repository: None,
                ..*inputs
            };
            let its_links = by_identity(&its_inputs, &sharer, catalog, &mut Report::default());
            linked.platform_sharers.push(Sharer { spec: sharer, linked: its_links, place });
        }
    }
    linked
}

fn by_identity<'a>(inputs: &Inputs, spec: &Spec, catalog: &'a Catalog, report: &mut Report) -> Linked<'a> {
    let mut linked = Linked::default();
    let Some((key, identity)) = spec.identity() else { return linked };
    let field = Field::from("spec.services").property(key);
    if let Some(name) = &identity.shared_from {
        let place = spec.plane_document.at(field.join("sharedFrom"));
        linked.provider = read(inputs, name, catalog, (Code::Region, &place), report);
        return linked;
    }
    for (index, name) in identity.shared_with.iter().flatten().enumerate() {
        let place = spec.plane_document.at(field.join("sharedWith").entry(index));
        linked
            .regions
            .extend(read(inputs, name, catalog, (Code::Region, &place), report).map(|region| (region, place)));
    }
    linked
}

/// The other environment's own compilation reports its problems. Its `forgecVersion` does not apply here, because the
/// environments of a fleet move to a new forgec one at a time.
fn read<'a>(
    own: &Inputs,
    name: &str,
    catalog: &'a Catalog,
    (code, place): (Code, &Place),
    report: &mut Report,
) -> Option<Spec<'a>> {
    let folder = own.file_reader.folder(&own.location, name).ok();
    let Some((location, files)) = folder.filter(|_| own.name.is_some_and(|own| own != name) && !name.starts_with('_'))
    else {
        let message = format!("the project has no other environment `{name}`");
        report.add(code, place.clone(), message, "name a folder of environments/");
        return None;
    };
    let inputs = Inputs { name: Some(name), location, files, path_in_repository: None, file_reader: own.file_reader };
    let mut problems = Report::default();
    let spec = extends::read(&inputs, catalog, &mut problems)
        .and_then(|(files, folders)| from_files(&inputs, files, &folders, catalog, &mut problems));
    if problems.has_errors() {
        report_errors_in(name, code, place, report);
        return None;
    }
    spec
}

pub fn report_errors_in(environment: &str, code: Code, place: &Place, report: &mut Report) {
    let message = format!("the environment `{environment}` has errors");
    report.add(code, place.clone(), message, format!("correct what `forgec check {environment}` reports"));
}
