use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    CredentialsMode, DedicatedServers, ExternalIdentity, ExtraMount, NameRef, NetworkRules, Owner, Policy, PullPolicy,
    SecretRef, ServiceNamespace,
};
use crate::model::Release;

/// The fields that all services have.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    /// The number of API pods. This field is deprecated: use `sizing.<service>.api.replicas`.
    #[schemars(range(min = 1, max = 10_000))]
    #[schemars(extend("x-safe" = true))]
    pub replicas: Option<i32>,
    /// The image of the service. The default is `ghcr.io/c5c3/<service>:<release>`. If the tag names an OpenStack
    /// release, the service runs that release.
    #[schemars(extend("x-grows" = "a tag that names a release sets it"))]
    pub image: Option<Image>,
    /// Publishes the service through an HTTPRoute. By default, no route is rendered.
    #[schemars(extend("x-safe" = true))]
    pub gateway: Option<Gateway>,
    /// The public URL that clients use. With a `gateway`, the default is `https://` followed by the gateway's host
    /// name.
    #[schemars(length(max = 512), extend("format" = "http-url"))]
    #[schemars(extend("x-safe" = true))]
    pub public_endpoint: Option<String>,
    /// Additional config options, which override the options that forgec computes. A value is a string, a list, or a
    /// reference to a secret.
    #[schemars(extend("x-unjudged" = true))]
    pub extra_config: BTreeMap<String, Value>,
    /// Additional files and volumes for the service's pods.
    #[schemars(length(max = 64))]
    #[schemars(extend("x-unjudged" = true))]
    pub extra_mounts: Vec<ExtraMount>,
    /// Policy rules for this service. They override `globalPolicyOverrides`.
    #[schemars(extend("x-safe" = true))]
    pub policy_overrides: Option<Policy>,
    /// Overrides `infrastructure.database.credentialsMode` for this service.
    #[schemars(extend("x-safe" = true))]
    pub database_credentials_mode: Option<CredentialsMode>,
    /// Gives the service its own database server or cache. By default, it uses the shared ones.
    pub dedicated_backing_services: Option<DedicatedServers>,
    /// Runs the service in a separate namespace, together with its database, cache and secret store. The default is the
    /// plane's namespace.
    #[schemars(extend("x-frozen" = "the service's keys and data would stay behind"))]
    pub namespace: Option<ServiceNamespace>,
    /// Runs the service in another cluster. It names the Secret in Flux's namespace that holds the cluster's
    /// `kubeconfig`. The default is the plane's cluster.
    #[schemars(extend("x-frozen" = "the service's keys and data would stay behind"))]
    pub target_cluster_ref: Option<NameRef>,
    /// Renders NetworkPolicies for this service, and adds these rules to the rules that forgec derives. By default, the
    /// Environment's `networkPolicies` decides whether they are rendered.
    #[schemars(extend("x-safe" = true))]
    pub network_policy: Option<NetworkRules>,
    /// With `Managed`, forgec runs the service. With `External`, it does not, and accounts and catalog entries are
    /// created in an identity service that someone else runs. The default is `Managed`.
    #[schemars(extend("x-frozen" = "every user and project would stay behind"))]
    pub mode: Owner,
    /// The identity service to use with `mode: External`.
    pub external: Option<ExternalIdentity>,
    /// The environment whose identity service this plane uses, as a further region. That environment must list this one
    /// in `sharedWith`. By default, the plane runs its own.
    #[schemars(extend("format" = "secret-key"))]
    #[schemars(extend("x-frozen" = "every user and project would stay behind"))]
    pub shared_from: Option<String>,
    /// The environments that use this identity service, each as a further region. This plane manages their accounts and
    /// catalog entries. By default, the service is not shared.
    #[schemars(length(max = 64))]
    #[schemars(extend("uniqueItems" = true, "items" = {"type": "string", "format": "secret-key"}))]
    #[schemars(extend("x-warns" = "a region that is removed leaves the catalog"))]
    pub shared_with: Option<Vec<String>>,
    /// A Secret with the CA of the service's public URL, if the service is shared or runs in a target cluster. With
    /// `sharedWith`, it must cover the public URLs of all regions. The default key is `ca.crt`.
    #[schemars(extend("x-safe" = true))]
    pub ca_bundle_secret_ref: Option<SecretRef>,
    /// The OpenStack release that this document's pods run. The default is the release of the service that they belong
    /// to.
    #[schemars(extend("x-safe" = true))]
    pub open_stack_release: Option<Release>,
    /// The fields that the service's `fields.yaml` defines.
    #[serde(flatten)]
    #[schemars(skip)]
    pub own: Map<String, Value>,
}

impl ServiceSpec {
    /// The target cluster's name.
    pub fn cluster(&self) -> Option<&str> {
        self.target_cluster_ref.as_ref().map(|cluster| cluster.name.as_str())
    }

    /// The release that the tag in the service's `image` field names, if any.
    pub fn tagged_release(&self) -> Option<Release> {
        Release::of_tag(self.image.as_ref()?.tag.as_deref()?)
    }

    pub fn is_external(&self) -> bool {
        self.mode == Owner::External
    }

    /// Whether several regions use this identity service, whichever of them runs it.
    pub fn is_shared(&self) -> bool {
        self.shared_from.is_some() || self.shared_with.is_some()
    }

    /// Whether this plane runs the service's pods.
    pub fn is_deployed(&self) -> bool {
        !self.is_external() && self.shared_from.is_none()
    }

    pub fn is_published(&self) -> bool {
        self.gateway.is_some() || self.public_endpoint.is_some()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// The name of the image, including its registry.
    #[schemars(extend("format" = "image-repository"))]
    pub repository: String,
    /// The tag of the image. Set either this or `digest`.
    #[schemars(extend("format" = "image-tag"))]
    pub tag: Option<String>,
    /// The digest of the image. Set either this or `tag`.
    #[schemars(extend("format" = "image-digest"))]
    pub digest: Option<String>,
    /// The pull policy of this image. It overrides the plane's `imagePullPolicy`.
    pub pull_policy: Option<PullPolicy>,
}

impl Image {
    pub fn reference(&self) -> String {
        match &self.digest {
            Some(digest) => format!("{}@{digest}", self.repository),
            None => format!("{}:{}", self.repository, self.tag.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gateway {
    /// The Gateway that the route attaches to. You provide this Gateway.
    pub parent_ref: ParentRef,
    /// The host name that the route matches.
    #[schemars(extend("format" = "hostname"))]
    pub hostname: String,
    /// The path prefix that the route matches. The default is `/`.
    #[schemars(length(max = 1024), extend("format" = "url-path"))]
    pub path: Option<String>,
    /// Annotations for the HTTPRoute.
    #[serde(default)]
    #[schemars(extend("propertyNames" = {"format": "qualified-name"}))]
    pub annotations: BTreeMap<String, String>,
}

impl Gateway {
    /// The path that the route matches, without a trailing slash.
    pub fn prefix(&self) -> &str {
        self.path.as_deref().unwrap_or_default().trim_end_matches('/')
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ParentRef {
    /// The name of the Gateway.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The namespace of the Gateway. The default is the namespace of the route.
    #[schemars(extend("format" = "dns-label"))]
    pub namespace: Option<String>,
    /// The name of the Gateway's listener to attach to. By default, the route attaches to all listeners.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub section_name: Option<String>,
}
