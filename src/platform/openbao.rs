//! OpenBao, which keeps the plane's secrets, and its operator, which runs a service's own server.

use std::collections::BTreeMap;

use serde_json::json;

use super::flux::{Health, condition_is_true};
use super::images::ImageField;
use super::{Kind, Operator};
use crate::model::OpenBao;

pub const OPERATOR: Operator = Operator {
    kinds: &[Kind {
        images: &[
            ImageField { pointer: "/spec/image", setting: "secretStore", only_with: None },
            ImageField { pointer: "/spec/initContainer/image", setting: "secretStoreInit", only_with: None },
        ],
        takes_pull_secrets: true,
        is_server: true,
        ..Kind::named("OpenBaoCluster")
    }],
    health: |kind, _| (kind == "OpenBaoCluster").then(|| Health::when(condition_is_true("Available"))),
    ..Operator::new("openbao.org")
};

/// What a policy allows on one path. None of them allows deletion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grant {
    Read,
    Write,
    /// External Secrets also marks the entries that it writes, in their metadata.
    Push,
    /// The path is a role of the database engine, and not an entry of the key-value store.
    Lease,
}

/// The rules of a policy, in HCL.
pub fn policy(settings: &OpenBao, grants: &BTreeMap<&str, Grant>) -> String {
    const READ: &str = r#"["read"]"#;
    const WRITE: &str = r#"["create", "read", "update"]"#;
    let mut hcl = String::new();
    for (path, grant) in grants {
        let (mount, rules): (_, &[_]) = match grant {
            Grant::Read => (&settings.kv_mount, &[("data", READ)]),
            Grant::Write => (&settings.kv_mount, &[("data", WRITE)]),
            Grant::Push => (&settings.kv_mount, &[("data", WRITE), ("metadata", WRITE)]),
            Grant::Lease => (&settings.database_mount, &[("creds", READ)]),
        };
        for (part, capabilities) in rules {
            let quoted_path = json!(format!("{mount}/{part}/{path}"));
            hcl += &format!("\npath {quoted_path} {{\n  capabilities = {capabilities}\n}}\n");
        }
    }
    hcl
}
