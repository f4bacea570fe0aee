//! Writes OpenBao's policies and setup scripts. The policies are derived from the objects, so they grant exactly what
//! the objects use.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{MARKER, Tree};
use crate::compiler::generate::{
    OPENBAO_PATHS, STORE_ACCOUNT, leased_logins, openbao_shared_name, role_prefix, shared_prefix,
};
use crate::compiler::resolve::{Plane, STORE};
use crate::kubernetes::object::{Object, items, text};
use crate::platform::external_secrets::reads;
use crate::platform::openbao::{Grant, policy};

/// Each cluster has its own auth mount, so each cluster gets its own script.
pub fn files(plane: &Plane, objects: &[Object]) -> Tree {
    let (mut tree, mut grants) = (Tree::new(), grants(plane, objects));
    let leases: Vec<_> = plane.services.iter().flat_map(|service| leased_logins(plane, service)).collect();
    for login in &leases {
        grants.entry((login.namespace, &login.account)).or_default().insert(&login.role, Grant::Lease);
    }
    let clusters: BTreeSet<_> = plane.services.iter().map(|service| service.cluster()).chain([None]).collect();
    for cluster in clusters {
        let (bao, mut roles) = (plane.open_bao(cluster), Vec::new());
        let folder = cluster.map_or_else(|| "openbao".to_owned(), |cluster| format!("openbao/clusters/{cluster}"));
        let in_cluster = grants.iter().filter(|((namespace, _), _)| plane.cluster_of(namespace) == cluster);
        for ((namespace, account), grants) in in_cluster {
            let name = openbao_shared_name(plane, namespace, account);
            tree.insert(
                format!("{folder}/policies/{name}.hcl"),
                format!("# {MARKER}\n{}", policy(&plane.open_bao_in(namespace), grants)),
            );
            // A lease ends when the token that requested it expires, so the role needs the lease's duration.
            let lease = leases.iter().find(|login| (login.namespace, login.account.as_str()) == (namespace, account));
            let seconds = lease.map(|login| login.seconds);
            roles.push(json!({"namespace": namespace, "account": account, "seconds": seconds}));
        }
        let prefix = json!({"roles": role_prefix(plane, cluster), "shared": shared_prefix(plane, cluster)});
        let names = json!({"bao": bao, "roles": roles, "leases": leases, "prefix": prefix, "cluster": cluster});
        tree.insert(format!("{folder}/apply.sh"), super::fill("apply.sh", &names));
    }
    tree
}

/// What each ServiceAccount may do, by its namespace and name.
fn grants<'a>(plane: &Plane, objects: &'a [Object]) -> BTreeMap<(&'a str, &'a str), BTreeMap<&'a str, Grant>> {
    let mut accounts = BTreeMap::<_, BTreeMap<_, _>>::new();
    for object in objects {
        let spec = &object.body["spec"];
        let store = if plane.has_users_store_in(object.namespace()) { &plane.store.name } else { STORE };
        let (account, grant, paths): (_, _, Vec<_>) = match object.kind() {
            "ExternalSecret" if spec["secretStoreRef"]["name"] == store => {
                let single_keys = reads(&object.body).filter(|read| read.store == store).map(|read| read.key);
                let whole_secrets = items(&spec["dataFrom"]).iter().filter_map(|item| item["extract"]["key"].as_str());
                (STORE_ACCOUNT, Grant::Read, single_keys.chain(whole_secrets).collect())
            }
            "PushSecret" if spec["secretStoreRefs"][0]["name"] == store => {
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
