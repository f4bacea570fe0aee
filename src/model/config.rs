//! What the spec can add to a service's pods: options, and files.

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
    /// Takes the value from a Secret of yours, in the service's namespace.
    pub secret_key_ref: Option<KeyRef>,
    /// Takes the value from the key-value mount of the plane's OpenBao.
    pub open_bao_ref: Option<OpenBaoRef>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct KeyRef {
    /// The object's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The key in it.
    #[schemars(extend("format" = "secret-key"))]
    pub key: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OpenBaoRef {
    /// The path, without the mount.
    #[schemars(extend("format" = "relative-path"))]
    pub path: String,
    /// The key at that path.
    #[schemars(extend("format" = "secret-key"))]
    pub key: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtraMount {
    /// Where it appears in the containers. Give it one of `text`, `from`, `secretKeyRef`, `configMapKeyRef` and `volume`.
    #[schemars(extend("format" = "absolute-path"))]
    pub path: String,
    /// The text of a file.
    pub text: Option<String>,
    /// A file or a folder of the project, relative to this file. It is copied into a ConfigMap.
    #[schemars(extend("format" = "line"))]
    pub from: Option<String>,
    /// One key of a Secret of yours, as a file.
    pub secret_key_ref: Option<KeyRef>,
    /// One key of a ConfigMap of yours, as a file.
    pub config_map_key_ref: Option<KeyRef>,
    /// A volume's source as Kubernetes spells it, such as `{persistentVolumeClaim: {claimName: images}}`.
    pub volume: Option<Map<String, Value>>,
    /// The only workloads that get it. The default is every pod of the service, its Jobs too.
    #[serde(default)]
    pub workloads: Vec<String>,
}

/// The schema of options by section.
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
        "description": "Writes one line for each item. Only an option that is in no catalog needs this.",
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
