//! The words for what a pod has.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{PodSpec, Volume};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::kubernetes;
use crate::kubernetes::merge::{self, Lists};

/// A key of a Secret, in place of a config or environment value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretKey {
    /// The Secret's name.
    pub secret: String,
    /// The key in it.
    pub key: String,
    /// The value never holds a `$`, so oslo.config can read it without an escaped copy.
    #[serde(default)]
    pub verbatim: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum EnvValue {
    Text(String),
    Secret(SecretKey),
    /// A field of the pod, such as `spec.nodeName`.
    Field {
        field: String,
    },
}

/// What one kind of pod has beyond what all pods of the service have.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Pod {
    /// Environment variables: text, `{secret, key}` or `{field}`.
    pub env: BTreeMap<String, EnvValue>,
    /// Volumes by name.
    pub mounts: BTreeMap<String, Mount>,
    /// What the pod may do in Kubernetes and OpenBao. Without it, the pod gets no token.
    pub access: Access,
    /// What the pod connects to, beyond what follows from its logins. NetworkPolicies are written from it.
    pub calls: Vec<Call>,
    /// Sections whose secret options this pod does not get.
    pub without: Vec<String>,
    /// A merge patch over the pod's spec, for what no other word says.
    #[schemars(with = "Map<String, Value>")]
    pub pod_spec: PodSpecPatch,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    /// The API of this service, if the plane has it.
    Service(String),
    /// The port of this URL.
    Url(String),
    /// The first and the last of a range of TCP ports, anywhere.
    Ports([u16; 2]),
    /// Any port in this network.
    Network(String),
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct PodSpecPatch(pub Value);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Mount {
    /// Where the volume appears.
    pub path: String,
    /// The volume's source as Kubernetes spells it, such as `emptyDir` or `secret`.
    #[serde(flatten)]
    #[schemars(with = "Map<String, Value>")]
    pub source: VolumeSource,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct VolumeSource(pub Volume);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Access {
    /// Rules of a Role in the service's namespace.
    pub kubernetes: Vec<AccessRule>,
    /// Paths that the pod may read and write. It can never delete.
    pub open_bao: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccessRule {
    /// The API group. The default is the core group.
    #[serde(default)]
    pub group: String,
    /// The resource, in the plural.
    pub resource: String,
    /// What the pod may do.
    pub verbs: Vec<String>,
    /// The only objects that it may do it to.
    pub names: Option<Vec<String>>,
}

impl SecretKey {
    pub fn new(secret: &str, key: &str) -> Self {
        Self { secret: secret.to_owned(), key: key.to_owned(), verbatim: false }
    }
}

impl AccessRule {
    pub fn core(resource: &str, verbs: &[&str], names: Option<Vec<String>>) -> Self {
        let verbs = verbs.iter().map(|verb| (*verb).to_owned()).collect();
        Self { group: String::new(), resource: resource.to_owned(), verbs, names }
    }

    /// A rule for these objects only. Without names there is no rule, because it would apply to all objects.
    pub fn for_names(
        group: &str,
        resource: &str,
        verbs: &[&str],
        names: impl IntoIterator<Item = impl ToString>,
    ) -> Option<Self> {
        let names = kubernetes::non_empty(names.into_iter().map(|name| name.to_string()).collect())?;
        Some(Self { group: group.to_owned(), ..Self::core(resource, verbs, Some(names)) })
    }
}

impl Access {
    pub fn is_empty(&self) -> bool {
        self.kubernetes.is_empty() && self.open_bao.is_empty()
    }
}

impl Default for PodSpecPatch {
    fn default() -> Self {
        Self(json!({}))
    }
}

impl TryFrom<Value> for PodSpecPatch {
    type Error = String;

    /// Whether a patch fails does not depend on its target, so one that passes here merges into any pod.
    fn try_from(patch: Value) -> Result<Self, String> {
        let mut bare = json!({"containers": []});
        merge::merge(&mut bare, &patch, Lists::PatchLast)?;
        kubernetes::deserialize_strictly::<PodSpec>(&bare).map(|_| Self(patch))
    }
}

impl TryFrom<Map<String, Value>> for VolumeSource {
    type Error = String;

    fn try_from(mut source: Map<String, Value>) -> Result<Self, String> {
        if source.len() != 1 {
            return Err("a volume has exactly one source, such as `emptyDir`".to_owned());
        }
        source.insert("name".to_owned(), "".into());
        kubernetes::deserialize_strictly(&source.into()).map(Self)
    }
}
