//! An identity service that several regions share.

use super::outline::{self, Api, Urls};
use super::{Plane, Service};
use crate::compiler::parse::Spec;
use crate::kubernetes::digest;
use crate::model::Release;

/// The directory in which the CA of a shared identity service is mounted, as `ca.crt`.
pub const IDENTITY_CA_DIRECTORY: &str = "/etc/identity-ca";

/// What a shared catalog changes for a plane's services, in the plane that runs the identity service and in the others.
#[derive(Clone)]
pub struct SharedIdentity {
    /// The end of the names of the services' users and projects. It is empty in the plane that runs the service.
    pub account_suffix: String,
    /// Whether the public URLs have a private CA.
    pub has_ca: bool,
}

/// Another plane, whose rows in the identity service this plane manages.
pub struct Region<'a> {
    pub plane: Plane<'a>,
    /// The start of the names of the region's stages in this plane.
    pub key: String,
    /// The namespace of the region's K-ORC objects, in this plane's cluster.
    pub namespace: String,
}

impl SharedIdentity {
    pub fn new(spec: &Spec, provider: Option<&Spec>) -> Option<Self> {
        let (_, identity) = provider.unwrap_or(spec).identity().filter(|(_, identity)| identity.is_shared())?;
        Some(Self {
            account_suffix: provider.map(|_| format!("-{}", spec.region_label())).unwrap_or_default(),
            has_ca: identity.ca_bundle_secret_ref.is_some(),
        })
    }

    pub fn ca_file(&self) -> Option<String> {
        self.has_ca.then(|| format!("{IDENTITY_CA_DIRECTORY}/ca.crt"))
    }
}

/// How another plane reaches the identity service of `provider`.
pub fn api_of(provider: &Spec) -> Option<Api> {
    let public = outline::of_identity(provider)?.api.url.public;
    Some(Api { port: None, url: Urls { internal: public.clone(), public } })
}

pub fn identity_release(provider: &Spec) -> Option<Release> {
    Some(outline::of_identity(provider)?.software.release)
}

impl<'a> Region<'a> {
    pub fn new(provider: &Spec, spec: &Spec, plane: Plane<'a>) -> Self {
        let key = format!("region-{}", spec.region_label());
        Self { plane, namespace: digest::fit(&format!("{}-{key}", provider.plane.metadata.namespace), 63), key }
    }

    /// The name of the folder in which the provider keeps the stages of one of the region's services.
    pub fn key_of(&self, service: &str) -> String {
        format!("{}-{service}", self.key)
    }
}

impl<'a> Plane<'a> {
    /// Whether the plane uses the identity service of another environment, which then manages its rows.
    pub fn is_region(&self) -> bool {
        self.identity().is_some_and(|identity| identity.spec.shared_from.is_some())
    }

    pub fn region_in(&self, namespace: &str) -> Option<&Region<'a>> {
        self.regions.iter().find(|region| region.namespace == namespace)
    }

    /// The region that has a service whose stages are in the folder `key`.
    pub fn region_with(&self, key: &str) -> Option<&Region<'a>> {
        let has_it = |region: &&Region| region.plane.services.iter().any(|service| region.key_of(service.key()) == key);
        self.regions.iter().find(has_it)
    }
}

impl Service<'_> {
    /// The Secret with the CA of the public URLs, if the service's pods need one.
    pub fn identity_ca_secret(&self) -> Option<String> {
        let is_client =
            !self.folder.is_identity() && (self.folder.config_format().is_some() || !self.accounts.is_empty());
        let has_ca = self.shared_identity.as_ref().is_some_and(|shared| shared.has_ca);
        (is_client && has_ca).then(|| format!("{}-identity-ca", self.name))
    }
}
