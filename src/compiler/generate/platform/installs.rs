//! The source of a component, and the HelmRelease or the Kustomization that installs it.

use serde_json::{Value, json};

use crate::compiler::generate::builder::ObjectBuilder;
use crate::kubernetes::references::KindRef;
use crate::model::{Images, Part, Platform};
use crate::platform::charts::Image;
use crate::platform::components::{Component, Source};
use crate::platform::flux::policy_annotation;
use crate::platform::flux_installs::{
    Action, Chart, ChartTemplate, Commit, GitRepository, HelmRelease, HelmRepository, Manifests, NewImage, Patch,
    PostRenderer, Strategy, Target,
};
use crate::platform::images::INSTALLED_IMAGES;
use crate::syntax::yaml;

const INTERVAL: &str = "1h";

pub fn objects(component: &Component, settings: &Platform, mirror: &Images) -> impl Iterator<Item = ObjectBuilder> {
    let references: Vec<_> = component.images.iter().map(|image| mirror.locate(image)).collect();
    let images: Vec<_> = references.iter().map(|reference| Image::parse(reference)).collect();
    let name = component.part.stage_name();
    let mut patches = Vec::new();
    if !mirror.pull_secrets.is_empty() {
        patches.push(patch("v1", "ServiceAccount", json!({"imagePullSecrets": mirror.pull_secrets})));
    }
    let (source, install) = match component.source {
        Source::Chart { repository, name: chart, version, values } => {
            let kind = repository.starts_with("oci://").then_some("oci");
            let chart = Chart { chart, version, source_ref: KindRef { kind: "HelmRepository", name: &name } };
            (
                ObjectBuilder::custom(&name, HelmRepository { url: repository, kind, interval: INTERVAL }),
                ObjectBuilder::custom(&name, release(component, chart, values(&images, settings), patches)),
            )
        }
        Source::Git { url, commit, path, image_name } => {
            let top_folder = path.split('/').next().unwrap_or(path);
            let ignore = format!("/*\n!/{top_folder}\n");
            let image = image_name.zip(images.first()).map(|(name, image)| NewImage {
                name,
                new_name: image.name,
                new_tag: image.tag,
                digest: image.digest,
            });
            (
                ObjectBuilder::custom(
                    &name,
                    GitRepository { url, reference: Commit { commit }, ignore, interval: INTERVAL },
                ),
                ObjectBuilder::custom(&format!("{name}-manifests"), manifests(&name, path, image, patches)),
            )
        }
    };
    [source, install.annotation(INSTALLED_IMAGES, &references.join(" "))].into_iter()
}

fn release<'a>(component: &Component, chart: Chart<'a>, values: Value, mut patches: Vec<Patch>) -> HelmRelease<'a> {
    // With this, even an uninstall by hand leaves the CRDs, and so their objects.
    patches.push(on_crds(json!({"helm.sh/resource-policy": "keep"})));
    let upgrade = Action {
        // Traefik needs none of its own kinds for the Gateway API.
        crds: if component.part == Part::Traefik { "Skip" } else { "CreateReplace" },
        create_namespace: None,
        // OpenBao's pods are ready only once someone has unsealed them.
        disable_wait: (component.part == Part::Openbao).then_some(true),
        strategy: Strategy::RetryOnFailure,
    };
    HelmRelease {
        release_name: chart.chart,
        chart: ChartTemplate { spec: chart },
        target_namespace: component.namespace,
        storage_namespace: component.namespace,
        install: Action { create_namespace: Some(true), ..upgrade },
        upgrade,
        post_renderers: [PostRenderer::Kustomize { patches }],
        values,
        interval: INTERVAL,
    }
}

fn manifests<'a>(source: &'a str, path: &str, image: Option<NewImage<'a>>, mut patches: Vec<Patch>) -> Manifests<'a> {
    patches.push(on_crds(json!({policy_annotation("prune"): "disabled"})));
    // Two components may bring the same namespace.
    let once = json!({policy_annotation("prune"): "disabled", policy_annotation("ssa"): "IfNotPresent"});
    patches.push(patch("v1", "Namespace", json!({"metadata": {"annotations": once}})));
    Manifests {
        path: format!("./{path}"),
        source_ref: KindRef { kind: "GitRepository", name: source },
        images: image.map(|image| [image]),
        patches,
        prune: true,
        deletion_policy: "Orphan",
        wait: true,
        interval: INTERVAL,
        retry_interval: "15s",
        timeout: "1m",
    }
}

fn on_crds(annotations: Value) -> Patch {
    patch("apiextensions.k8s.io/v1", "CustomResourceDefinition", json!({"metadata": {"annotations": annotations}}))
}

/// A merge patch for every object of a kind. kustomize requires a name in the patch, but selects by `target`.
fn patch(api_version: &str, kind: &'static str, mut fields: Value) -> Patch {
    json_patch::merge(&mut fields, &json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "any"}}));
    Patch { target: Target { kind }, patch: yaml::write(&fields) }
}
