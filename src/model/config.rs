//! The config options and files that a spec can add to a service's pods.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::syntax::schema;

/// The value of one option of `extraConfig`.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum OptionValue {
    Text(String),
    List(Vec<String>),
    Repeated { repeated: Vec<String> },
    Secret(ValueSource),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
pub struct ValueSource {
    /// Reads the value from a Secret that you provide in the service's namespace.
    pub secret_key_ref: Option<KeyRef>,
    /// Reads the value from the key-value mount of the plane's OpenBao.
    pub open_bao_ref: Option<OpenBaoRef>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct KeyRef {
    /// The name of the Secret or ConfigMap.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The key to read from it.
    #[schemars(extend("format" = "secret-key"))]
    pub key: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OpenBaoRef {
    /// The path of the secret in OpenBao, relative to the key-value mount.
    #[schemars(extend("format" = "relative-path"))]
    pub path: String,
    /// The key to read from that secret.
    #[schemars(extend("format" = "secret-key"))]
    pub key: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtraMount {
    /// The path at which the file or volume is mounted in the containers. Set exactly one source for it: `text`,
    /// `from`, `secretKeyRef`, `configMapKeyRef` or `volume`.
    #[schemars(extend("format" = "absolute-path"))]
    pub path: String,
    /// Mounts a file that contains this text.
    pub text: Option<String>,
    /// Mounts a file or a folder from the project, which is copied into a ConfigMap. The path is relative to this file.
    #[schemars(extend("format" = "line"))]
    pub from: Option<String>,
    /// Mounts one key of a Secret that you provide, as a file.
    pub secret_key_ref: Option<KeyRef>,
    /// Mounts one key of a ConfigMap that you provide, as a file.
    pub config_map_key_ref: Option<KeyRef>,
    /// Mounts a volume. Write its source as in a Kubernetes pod, such as
    /// `{persistentVolumeClaim: {claimName: images}}`.
    pub volume: Option<Map<String, Value>>,
    /// Limits the mount to these workloads. By default, every pod of the service gets it, including the pods of its
    /// Jobs.
    #[serde(default)]
    pub workloads: Vec<String>,
}

/// The schema of an INI file's options, grouped by section.
pub fn ini_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let items = json!({"type": "string", "format": "option-value"});
    let mut value = schema::json_of::<ValueSource>();
    value["type"] = json!(["string", "array", "object"]);
    value["format"] = "option-value".into();
    value["items"] = items.clone();
    value["x-unknown"] = json!({
        "message": "`{}` is not a way to give an option its value",
        "help": "write a dictionary as a list of `key:value` texts",
    });
    value["properties"]["repeated"] = json!({
        "description": "Writes the option once for each item. This is needed only for an option that no catalog lists.",
        "type": "array",
        "minItems": 1,
        "items": items,
    });
    schemars::json_schema!({
        "type": "object",
        "propertyNames": {"format": "option-section"},
        "additionalProperties": {
            "type": "object",
            "propertyNames": {"format": "option-name"},
            "additionalProperties": value,
        },
    })
}
