//! The facts about a service that are known before any descriptor is evaluated.

use std::collections::BTreeMap;

use serde::Serialize;

use super::regions::{self, SharedIdentity};
use super::{Cache, tls_name};
use crate::compiler::parse::{Declaration, Spec};
use crate::model::descriptor::Folder;
use crate::model::descriptor::option_lists::OptionLists;
use crate::model::{PullPolicy, Release, ServiceSpec, ServiceUpgrade};
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::schema::Document;

pub struct Outline<'a> {
    pub folder: &'a Folder,
    /// The service's folder in `out/<env>/`.
    pub key: String,
    /// The prefix of the names of the service's objects.
    pub name: String,
    pub namespace: String,
    pub spec: &'a ServiceSpec,
    /// The document that declares the service. `field` is the service's block in that document.
    pub document: &'a Document,
    pub field: Field,
    /// The name in that document's metadata.
    pub document_name: &'a str,
    pub software: Software,
    pub api: Api,
    /// The service's own option catalogs. If it has none, it uses those of the service that it follows.
    pub option_lists: &'a OptionLists,
    pub cache: Cache,
    pub upgrade: ServiceUpgrade,
    pub shared_identity: Option<SharedIdentity>,
}

/// The release and the image that a service's pods run.
#[derive(Clone)]
pub struct Software {
    pub release: Release,
    /// The field that sets `release`.
    pub release_place: Place,
    pub image: String,
    pub pull_policy: PullPolicy,
}

/// How clients reach a service.
#[derive(Clone)]
pub struct Api {
    pub port: Option<u16>,
    pub url: Urls,
}

#[derive(Clone, Debug, Serialize)]
pub struct Urls {
    pub internal: String,
    pub public: String,
}

/// Returns the outlines of the plane's services, followed by those of services that have their own document.
///
/// `provider` is the environment whose identity service the plane uses, if that is another one.
/// `api_ports` maps a service to its API port, for ports that an earlier evaluation has computed.
pub fn all<'a>(
    spec: &'a Spec,
    provider: Option<&Spec>,
    api_ports: &BTreeMap<String, u16>,
    report: &mut Report,
) -> Vec<Outline<'a>> {
    let mut outlines = Vec::new();
    for declared in spec.declarations() {
        let is_leader = |outline: &&Outline| Some(outline.key.as_str()) == declared.folder.follows();
        let leader = outlines.iter().find(is_leader);
        let api_port = api_ports.get(&declared.key).copied().or(declared.folder.written_api_port());
        let mut outline = Outline::new(spec, declared, leader, api_port, report);
        outline.shared_identity = SharedIdentity::new(spec, provider);
        if let Some(api) = provider.filter(|_| outline.folder.is_identity()).and_then(regions::api_of) {
            outline.api = api;
        }
        outlines.push(outline);
    }
    let identity = outlines.iter().find(|outline| outline.folder.is_identity()).map(|outline| outline.software.clone());
    for outline in outlines.iter_mut().filter(|outline| outline.folder.header.added_by.is_some()) {
        if let (Some(software), None) = (&identity, &outline.spec.image) {
            outline.software = software.clone();
        }
    }
    outlines
}

/// The identity service of another environment, which reports its problems itself.
pub fn of_identity<'a>(spec: &'a Spec) -> Option<Outline<'a>> {
    let declared = spec.declarations().find(|declared| declared.folder.is_identity())?;
    let api_port = declared.folder.written_api_port();
    Some(Outline::new(spec, declared, None, api_port, &mut Report::default()))
}

impl<'a> Outline<'a> {
    fn new(
        spec: &Spec,
        declared: Declaration<'a>,
        leader: Option<&Self>,
        api_port: Option<u16>,
        report: &mut Report,
    ) -> Self {
        let Declaration { key, folder, spec: service_spec, document, field, document_name, namespace } = declared;
        let name = match &folder.header.document {
            Some(kind) => format!("{document_name}{}", kind.suffix),
            None if spec.standalone.is_some() => document_name.to_owned(),
            None => format!("{document_name}-{}", folder.name),
        };
        let upgrade = spec.environment.spec.upgrade.services.get(&key).cloned().unwrap_or_default();
        let pin = Field::from("spec.upgrade.services").property(&key).join("pin");
        let candidates = [
            service_spec.tagged_release().map(|release| (release, document.at(field.join("image.tag")))),
            service_spec.open_stack_release.map(|release| (release, document.at(field.join("openStackRelease")))),
            upgrade.pin.map(|release| (release, spec.environment_document.at(pin))),
            leader.map(|leader| (leader.software.release, leader.software.release_place.clone())),
        ];
        let plane_release = || (spec.plane.spec.open_stack_release, spec.plane_document.at("spec.openStackRelease"));
        let (release, release_place) = candidates.into_iter().flatten().next().unwrap_or_else(plane_release);
        if let Some((newest, _)) = folder.header.releases.last_key_value().filter(|(newest, _)| release > **newest) {
            let message = format!("{release} is newer than the descriptors, so the layout of {newest} is rendered");
            report.add(Code::ReleaseUnknown, release_place.clone(), message, "use a forgec that knows this release");
        }

        let image = spec.environment.spec.images.locate(&image(folder, service_spec, release));
        let own_policy = service_spec.image.as_ref().and_then(|image| image.pull_policy);
        let default_policy = if image.contains('@') { PullPolicy::IfNotPresent } else { PullPolicy::Always };
        let pull_policy = own_policy.or(spec.plane.spec.image_pull_policy).unwrap_or(default_policy);
        let (scheme, host) =
            if spec.encryption().is_used() { ("https", tls_name(&name)) } else { ("http", name.clone()) };
        let origin = format!("{scheme}://{host}.{namespace}.svc:{}", api_port.unwrap_or(80));
        let url = Urls::new(folder, service_spec, &origin);
        Self {
            software: Software { release, release_place, image, pull_policy },
            api: Api { port: api_port, url },
            option_lists: leader
                .filter(|_| folder.options.is_empty())
                .map_or(&folder.options, |leader| leader.option_lists),
            cache: Cache::new(spec, &key, namespace, report),
            folder,
            key,
            name,
            namespace: namespace.to_owned(),
            spec: service_spec,
            document,
            field,
            document_name,
            upgrade,
            shared_identity: None,
        }
    }

    /// Whether the service is declared under `spec.services`, and so takes the plane's global settings.
    pub fn is_in_plane(&self) -> bool {
        self.folder.header.document.is_none()
    }

    pub fn cluster(&self) -> Option<&str> {
        self.spec.cluster()
    }

    /// The URLs at which `viewer` reaches this service. From another cluster, only the public URL works.
    pub fn url_from(&self, viewer: &Outline) -> Urls {
        let Urls { internal, public } = self.api.url.clone();
        Urls { internal: if self.cluster() == viewer.cluster() { internal } else { public.clone() }, public }
    }

    /// The end of the names of the service's users and projects, which keeps them apart from those of other regions.
    pub fn account_suffix(&self) -> &str {
        self.shared_identity.as_ref().map_or("", |shared| &shared.account_suffix)
    }

    /// The service's own Keystone user.
    pub fn user(&self) -> String {
        format!("{}{}", self.key, self.account_suffix())
    }

    /// The Keystone project of the service's own user.
    pub fn project(&self) -> String {
        format!("service-{}", self.user())
    }
}

impl Urls {
    fn new(folder: &Folder, service_spec: &ServiceSpec, origin: &str) -> Self {
        if let Some(external) = &service_spec.external {
            return Self { internal: external.auth_url.clone(), public: external.auth_url.clone() };
        }
        let path = folder.header.catalog.as_ref().map_or("", |row| &row.path);
        let internal = format!("{origin}{path}");
        let gateway_url = service_spec.gateway.as_ref().map(|gateway| format!("https://{}", gateway.hostname));
        let public = service_spec.public_endpoint.clone().or(gateway_url).map(|base| {
            let base = base.trim_end_matches('/');
            format!("{}{path}", base.strip_suffix(path).unwrap_or(base))
        });
        Self { public: public.unwrap_or_else(|| internal.clone()), internal }
    }
}

fn image(folder: &Folder, service_spec: &ServiceSpec, release: Release) -> String {
    match (&service_spec.image, folder.header.image.as_ref().unwrap_or(&folder.name)) {
        (None, tagged) if tagged.contains(':') => format!("ghcr.io/c5c3/{tagged}"),
        (None, name) => format!("ghcr.io/c5c3/{name}:{release}"),
        (Some(image), _) => image.reference(),
    }
}
