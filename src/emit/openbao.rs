//! OpenBao's policies, read off the objects so that they grant what those use and nothing else.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::json;

use super::{MARKER, Tree};
use crate::build::{OPENBAO_PATHS, STORE, STORE_ACCOUNT, openbao_role};
use crate::object::{Object, items, text};
use crate::resolve::Plane;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grant {
    Read,
    Write,
    /// External Secrets also marks the entries that it writes, in their metadata.
    Push,
}

pub fn files(plane: &Plane, objects: &[Object]) -> Tree {
    let bao = &plane.settings.open_bao;
    let (mut tree, mut roles) = (Tree::new(), Vec::new());
    for ((namespace, account), grants) in grants(objects) {
        let name = openbao_role(plane, namespace, account);
        tree.insert(format!("openbao/policies/{name}.hcl"), policy(&bao.kv_mount, &grants));
        roles.push(json!({"name": name, "namespace": namespace, "account": account}));
    }
    let prefix = format!("forgec.{}.{}.", plane.namespace, plane.name);
    tree.insert(
        "openbao/apply.sh".to_owned(),
        super::fill("apply.sh", &json!({"bao": bao, "roles": roles, "prefix": prefix})),
    );
    tree
}

/// What each ServiceAccount may do, by its namespace and name.
fn grants(objects: &[Object]) -> BTreeMap<(&str, &str), BTreeMap<&str, Grant>> {
    let mut accounts = BTreeMap::<_, BTreeMap<_, _>>::new();
    for object in objects {
        let spec = &object.body["spec"];
        let (account, grant, paths): (_, _, Vec<_>) = match object.kind() {
            "ExternalSecret" if spec["secretStoreRef"]["name"] == STORE => {
                let single = items(&spec["data"]).iter().map(|item| &item["remoteRef"]["key"]);
                let whole = items(&spec["dataFrom"]).iter().map(|item| &item["extract"]["key"]);
                (STORE_ACCOUNT, Grant::Read, single.chain(whole).filter_map(|key| key.as_str()).collect())
            }
            "PushSecret" if spec["secretStoreRefs"][0]["name"] == STORE => {
                let paths = items(&spec["data"]).iter().map(|item| text(&item["match"]["remoteRef"]["remoteKey"]));
                (STORE_ACCOUNT, Grant::Push, paths.collect())
            }
            "ServiceAccount" => (
                object.name(),
                Grant::Write,
                text(&object.body["metadata"]["annotations"][OPENBAO_PATHS]).split_whitespace().collect(),
            ),
            _ => continue,
        };
        for path in paths {
            let granted = accounts.entry((object.namespace(), account)).or_default().entry(path).or_insert(grant);
            *granted = grant.max(*granted);
        }
    }
    accounts
}

fn policy(mount: &str, grants: &BTreeMap<&str, Grant>) -> String {
    const WRITE: &str = r#"["create", "read", "update"]"#;
    let mut hcl = format!("# {MARKER}\n");
    for (path, grant) in grants {
        let rules: &[_] = match grant {
            Grant::Read => &[("data", r#"["read"]"#)],
            Grant::Write => &[("data", WRITE)],
            Grant::Push => &[("data", WRITE), ("metadata", WRITE)],
        };
        for (part, capabilities) in rules {
            let _ = write!(
                hcl,
                "\npath {} {{\n  capabilities = {capabilities}\n}}\n",
                json!(format!("{mount}/{part}/{path}"))
            );
        }
    }
    hcl
}
