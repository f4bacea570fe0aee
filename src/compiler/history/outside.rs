//! Lists the resources that a plane uses outside its cluster, where another plane could also use them.

use std::collections::BTreeMap;

use url::Url;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::{DatabaseServer, Plane};
use crate::syntax::diagnostic::Place;

pub struct Use {
    pub place: Place,
    /// What would happen if two planes shared the resource, and how to avoid that.
    pub help: &'static str,
}

/// The key is a description of the resource. Two planes that use the same resource get the same key.
pub fn uses(spec: &Spec, plane: &Plane) -> BTreeMap<String, Use> {
    let mut uses = BTreeMap::new();
    let mut add = |resource: String, url: &str, place, help| {
        if let Some(server) = server(url, plane.settings.cluster.as_deref()) {
            uses.entry(format!("{resource} at {server}")).or_insert(Use { place, help });
        }
    };
    let (settings, bao, namespace) = (&spec.environment_document, &plane.settings.open_bao, plane.namespace);
    add(
        format!("the secrets of `{namespace}` in `{}`", bao.kv_mount),
        &bao.address,
        settings.at("spec.openBao.kvMount"),
        "each would replace the other's passwords and keys; give each its own `spec.openBao.kvMount`",
    );
    add(
        format!("the logins of `{namespace}` in `auth/{}`", bao.auth_mount),
        &bao.address,
        settings.at("spec.openBao.authMount"),
        "each would replace the other's roles and policies; give each cluster its own `spec.openBao.authMount`",
    );
    if let Some(backup) = &plane.settings.backup {
        add(
            format!("the folder `{}/{}`", backup.s3.bucket, plane.backup_folder(&backup.s3, namespace)),
            &backup.s3.endpoint,
            settings.at("spec.backup.s3"),
            "each would delete and restore the other's dumps; give each its own `spec.backup.s3.prefix`",
        );
    }
    for service in &plane.services {
        if let Some(database @ DatabaseServer::Brownfield { .. }) = service.database_server() {
            for schema in &service.descriptor.databases {
                add(
                    format!("the schema `{}`", schema.name),
                    &format!("mysql://{}", database.address()),
                    spec.plane_document.at(spec.database(service.key()).1.join("host")),
                    "both would write to the same tables; give each plane a database server of its own",
                );
            }
        }
        let existing_caches = service.backing.cache.iter().filter(|cache| cache.managed.is_none());
        for address in existing_caches.flat_map(|cache| &cache.servers) {
            add(
                "the cache".to_owned(),
                &format!("memcached://{address}"),
                spec.plane_document.at(spec.cache(service.key()).1.join("servers")),
                "each would read the other's cached users and tokens; give each plane Memcached servers of its own",
            );
        }
    }
    if plane.platform.as_ref().is_some_and(|platform| platform.owner.is_none()) {
        let cluster = plane.settings.cluster.as_deref().unwrap_or(plane.environment);
        let help = "only one can render it; name the other in its `platform.sharedWith`, and give that one `platform.sharedFrom`";
        uses.insert(
            format!("the platform of the cluster `{cluster}`"),
            Use { place: settings.at("spec.platform"), help },
        );
    }
    uses
}

/// Identifies a server by its host and port. A cluster-local host name means a different server in each cluster, so
/// the cluster's name is added to it. Returns `None` if the server cannot be identified.
fn server(url: &str, cluster: Option<&str>) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let host = url.host_str()?.trim_end_matches('.').to_lowercase();
    let server = format!("{host}:{}", url.port_or_known_default()?);
    if host.ends_with(".svc") || host.ends_with(".cluster.local") {
        return cluster.map(|cluster| format!("{server} of the cluster `{cluster}`"));
    }
    host.contains(['.', ':']).then_some(server)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_normalized_and_gets_its_default_port() {
        assert_eq!(server("https://Bao.Example.com./v1", None).as_deref(), Some("bao.example.com:443"));
    }

    #[test]
    fn a_cluster_local_host_is_identified_only_with_its_cluster() {
        let url = "https://bao.secrets.svc:8200";
        assert_eq!(server(url, Some("east")).as_deref(), Some("bao.secrets.svc:8200 of the cluster `east`"));
        assert_eq!(server(url, None), None);
    }
}
