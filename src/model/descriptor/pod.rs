//! The descriptor's fields that apply to every kind of pod.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{PodSpec, Volume};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::kubernetes;
use crate::kubernetes::merge::{self, Lists};

/// A reference to one key of a Secret. It is used instead of a literal value in a config file or a variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretKey {
    /// The name of the Secret.
    pub secret: String,
    /// The key in the Secret.
    pub key: String,
    /// Declares that the value never contains `$`, so oslo.config can read it directly. By default, oslo.config reads a
    /// copy in which each `$` is escaped.
    #[serde(default)]
    pub verbatim: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum EnvValue {
    Text(String),
    Secret(SecretKey),
    /// Takes the value from a field of the pod.
    Field {
        /// The path of the pod's field, such as `spec.nodeName`.
        field: String,
    },
}

/// The settings of one kind of pod, in addition to those that all pods of the service get.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Pod {
    /// Additional environment variables, by name. A value is a string, `{secret, key}` for a key of a Secret, or
    /// `{field}` for a field of the pod.
    pub env: BTreeMap<String, EnvValue>,
    /// Additional volumes to mount, by volume name.
    pub mounts: BTreeMap<String, Mount>,
    /// The pod's permissions in Kubernetes and OpenBao. By default, the pod has none and gets no service account token.
    pub access: Access,
    /// Additional destinations that the pod connects to. forgec uses them to write NetworkPolicies. You need not list
    /// the servers that forgec gives the pod credentials for.
    pub calls: Vec<Call>,
    /// Config sections whose secret options this pod does not get. By default, no section is withheld.
    pub without: Vec<String>,
    /// A merge patch for the pod's spec. Use it for settings that have no field in the descriptor.
    #[schemars(with = "Map<String, Value>")]
    pub pod_spec: PodSpecPatch,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    /// Allows connections to the API of the named service, if the plane has that service.
    Service(String),
    /// Allows connections to the port of this URL.
    Url(String),
    /// Allows connections to a range of TCP ports on any host. Write the first and the last port of the range.
    Ports([u16; 2]),
    /// Allows connections to any port in this network, which is written in CIDR notation.
    Network(String),
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct PodSpecPatch(pub Value);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Mount {
    /// The path at which the volume is mounted.
    pub path: String,
    /// The source of the volume, written as in a Kubernetes pod, such as `emptyDir` or `secret`.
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
    /// The rules of the pod's Role in the service's namespace. By default, there are none.
    pub kubernetes: Vec<AccessRule>,
    /// The OpenBao paths that the pod may read and write. It may never delete them. By default, there are none.
    pub open_bao: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccessRule {
    /// The API group of the resource. The default is the core group.
    #[serde(default)]
    pub group: String,
    /// The plural name of the resource, such as `secrets`.
    pub resource: String,
    /// The verbs that the rule allows, such as `get` and `update`.
    pub verbs: Vec<String>,
    /// Limits the rule to the objects with these names. By default, it applies to all objects of the resource.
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

    /// Tries the patch on an empty pod spec. Whether a patch fails does not depend on its target, so a patch that
    /// passes here can be merged into any pod.
    fn try_from(patch: Value) -> Result<Self, String> {
        let mut empty_spec = json!({"containers": []});
        merge::merge(&mut empty_spec, &patch, Lists::PatchLast)?;
        kubernetes::deserialize_strictly::<PodSpec>(&empty_spec).map(|_| Self(patch))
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
