//! The kinds with which Flux installs other people's programs: from a Helm chart, or from a folder in git.

use serde::Serialize;
use serde_json::Value;

use super::custom_spec;
use crate::kubernetes::references::KindRef;

const SOURCE_VERSION: &str = "source.toolkit.fluxcd.io/v1";

#[derive(Serialize)]
pub struct HelmRepository<'a> {
    pub url: &'a str,
    #[serde(rename = "type")]
    pub kind: Option<&'a str>,
    pub interval: &'a str,
}
custom_spec!(HelmRepository<'_>, SOURCE_VERSION, "HelmRepository");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HelmRelease<'a> {
    pub chart: ChartTemplate<'a>,
    pub release_name: &'a str,
    pub target_namespace: &'a str,
    pub storage_namespace: &'a str,
    pub install: Action,
    pub upgrade: Action,
    pub post_renderers: [PostRenderer; 1],
    pub values: Value,
    pub interval: &'a str,
}
custom_spec!(HelmRelease<'_>, "helm.toolkit.fluxcd.io/v2", "HelmRelease");

#[derive(Serialize)]
pub struct ChartTemplate<'a> {
    pub spec: Chart<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chart<'a> {
    pub chart: &'a str,
    pub version: &'a str,
    pub source_ref: KindRef<'a>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub crds: &'static str,
    pub create_namespace: Option<bool>,
    pub disable_wait: Option<bool>,
    pub strategy: Strategy,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "name")]
pub enum Strategy {
    /// Flux's default would uninstall or roll back a release that fails, and its CRDs with it.
    RetryOnFailure,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum PostRenderer {
    Kustomize { patches: Vec<Patch> },
}

#[derive(Serialize)]
pub struct Patch {
    pub target: Target,
    pub patch: String,
}

#[derive(Serialize)]
pub struct Target {
    pub kind: &'static str,
}

#[derive(Serialize)]
pub struct GitRepository<'a> {
    pub url: &'a str,
    #[serde(rename = "ref")]
    pub reference: Commit<'a>,
    pub ignore: String,
    pub interval: &'a str,
}
custom_spec!(GitRepository<'_>, SOURCE_VERSION, "GitRepository");

#[derive(Serialize)]
pub struct Commit<'a> {
    pub commit: &'a str,
}

/// A Kustomization of a folder that forgec did not write.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifests<'a> {
    pub path: String,
    pub source_ref: KindRef<'a>,
    pub images: Option<[NewImage<'a>; 1]>,
    pub patches: Vec<Patch>,
    pub prune: bool,
    pub deletion_policy: &'a str,
    pub wait: bool,
    pub interval: &'a str,
    pub retry_interval: &'a str,
    pub timeout: &'a str,
}
custom_spec!(Manifests<'_>, "kustomize.toolkit.fluxcd.io/v1", "Kustomization");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewImage<'a> {
    pub name: &'a str,
    pub new_name: &'a str,
    pub new_tag: &'a str,
    pub digest: Option<&'a str>,
}
