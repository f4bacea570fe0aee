//! The structs with which custom resources refer to other objects.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct NameRef<'a> {
    pub name: &'a str,
}

/// A key of a Secret or a ConfigMap.
#[derive(Clone, Copy, Serialize)]
pub struct KeyRef<'a> {
    pub name: &'a str,
    pub key: &'a str,
}

#[derive(Clone, Copy, Serialize)]
pub struct KindRef<'a> {
    pub kind: &'a str,
    pub name: &'a str,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub name: String,
}
