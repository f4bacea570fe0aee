//! What is known of a service before any descriptor is evaluated.

use serde::Serialize;

use super::Cache;
use crate::descriptor::Folder;
use crate::diagnostic::{Code, Place, Report};
use crate::field::Field;
use crate::parse::Spec;
use crate::scalar::Release;
use crate::schema::Document;
use crate::spec::{PullPolicy, ServiceSpec, ServiceUpgrade};

pub struct Outline<'a> {
    pub folder: &'a Folder,
    /// The service's folder in `out/<env>/`.
    pub key: String,
    /// The start of its objects' names.
    pub name: String,
    pub namespace: String,
    pub given: &'a ServiceSpec,
    /// The document that declares it, and its block there.
    pub document: &'a Document,
    pub field: Field,
    /// The name in that document's metadata.
    pub document_name: &'a str,
    pub release: Release,
    /// The field that sets `release`.
    pub release_place: Place,
    pub image: String,
    pub pull_policy: PullPolicy,
    pub url: Urls,
    pub cache: Cache,
    pub upgrade: ServiceUpgrade,
}

#[derive(Clone, Debug, Serialize)]
pub struct Urls {
    pub internal: String,
    pub public: String,
}

/// The plane's services, and then those that have a document of their own.
pub fn all<'a>(spec: &'a Spec, report: &mut Report) -> Vec<Outline<'a>> {
    let mut outlines = Vec::new();
    for (key, given) in &spec.plane.spec.services {
        let Some(folder) = spec.folders.get(key) else { continue };
        let metadata = &spec.plane.metadata;
        let namespace = given.namespace.as_ref().map_or(&metadata.namespace, |own| &own.name);
        let declaration =
            Declaration { folder, given, document: &spec.plane_document, name: &metadata.name, namespace };
        outlines.push(declaration.outline(spec, None, report));
    }
    for own in &spec.documents {
        let leader = outlines.iter().find(|outline| Some(outline.key.as_str()) == own.folder.follows());
        let declaration = Declaration {
            folder: own.folder,
            given: &own.spec,
            document: &own.document,
            name: &own.name,
            namespace: &own.namespace,
        };
        outlines.push(declaration.outline(spec, leader, report));
    }
    outlines
}

struct Declaration<'a> {
    folder: &'a Folder,
    given: &'a ServiceSpec,
    document: &'a Document,
    name: &'a str,
    namespace: &'a str,
}

impl<'a> Declaration<'a> {
    fn outline(self, spec: &Spec, leader: Option<&Outline>, report: &mut Report) -> Outline<'a> {
        let Self { folder, given, document, name: document_name, namespace } = self;
        let (key, name, field) = match &folder.header.document {
            None => (
                folder.name.clone(),
                spec.standalone
                    .map_or_else(|| format!("{document_name}-{}", folder.name), |_| document_name.to_owned()),
                Field::from("spec.services").property(&folder.name),
            ),
            Some(kind) => (
                format!("{}-{document_name}", folder.name),
                format!("{document_name}{}", kind.suffix),
                Field::from("spec"),
            ),
        };
        let upgrade = spec.environment.spec.upgrade.services.get(&key).cloned().unwrap_or_default();
        let tagged = given.image.as_ref().and_then(|image| Release::of_tag(image.tag.as_deref()?));
        let pin = Field::from("spec.upgrade.services").property(&key).join("pin");
        let candidates = [
            tagged.map(|release| (release, document.at(field.join("image.tag")))),
            given.open_stack_release.map(|release| (release, document.at(field.join("openStackRelease")))),
            upgrade.pin.map(|release| (release, spec.environment_document.at(pin))),
            leader.map(|leader| (leader.release, leader.release_place.clone())),
        ];
        let of_plane = || (spec.plane.spec.open_stack_release, spec.plane_document.at("spec.openStackRelease"));
        let (release, release_place) = candidates.into_iter().flatten().next().unwrap_or_else(of_plane);
        if let Some((newest, _)) = folder.header.releases.last_key_value().filter(|(newest, _)| release > **newest) {
            let message = format!("{release} is newer than the descriptors, so the layout of {newest} is rendered");
            report.add(Code::ReleaseUnknown, release_place.clone(), message, "use a forgec that knows this release");
        }

        let image = spec.environment.spec.images.locate(&image(folder, given, release));
        let own_policy = given.image.as_ref().and_then(|image| image.pull_policy);
        let default_policy = if image.contains('@') { PullPolicy::IfNotPresent } else { PullPolicy::Always };
        Outline {
            pull_policy: own_policy.or(spec.plane.spec.image_pull_policy).unwrap_or(default_policy),
            url: Urls::new(folder, given, &name, namespace),
            cache: Cache::new(spec, &key, namespace, report),
            folder,
            key,
            name,
            namespace: namespace.to_owned(),
            given,
            document,
            field,
            document_name,
            release,
            release_place,
            image,
            upgrade,
        }
    }
}

impl Outline<'_> {
    /// Whether it is under `spec.services`, and so takes the plane's global settings.
    pub fn is_in_plane(&self) -> bool {
        self.folder.header.document.is_none()
    }

    pub fn cluster(&self) -> Option<&str> {
        self.given.cluster()
    }

    /// Its URLs as `viewer` can use them: from another cluster there is only the public one.
    pub fn url_from(&self, viewer: &Outline) -> Urls {
        let Urls { internal, public } = self.url.clone();
        Urls { internal: if self.cluster() == viewer.cluster() { internal } else { public.clone() }, public }
    }

    /// The Keystone project of the service's own user.
    pub fn project(&self) -> String {
        format!("service-{}", self.key)
    }
}

impl Urls {
    fn new(folder: &Folder, given: &ServiceSpec, name: &str, namespace: &str) -> Self {
        if let Some(external) = &given.external {
            return Self { internal: external.auth_url.clone(), public: external.auth_url.clone() };
        }
        let path = folder.header.catalog.as_ref().map_or("", |row| &row.path);
        let internal = format!("http://{name}.{namespace}.svc:{}{path}", folder.api_port().unwrap_or(80));
        let routed = given.gateway.as_ref().map(|gateway| format!("https://{}", gateway.hostname));
        let public = given.public_endpoint.clone().or(routed).map(|base| {
            let base = base.trim_end_matches('/');
            format!("{}{path}", base.strip_suffix(path).unwrap_or(base))
        });
        Self { public: public.unwrap_or_else(|| internal.clone()), internal }
    }
}

fn image(folder: &Folder, given: &ServiceSpec, release: Release) -> String {
    match (&given.image, folder.header.image.as_ref().unwrap_or(&folder.name)) {
        (None, tagged) if tagged.contains(':') => format!("ghcr.io/c5c3/{tagged}"),
        (None, name) => format!("ghcr.io/c5c3/{name}:{release}"),
        (Some(image), _) => image.reference(),
    }
}
