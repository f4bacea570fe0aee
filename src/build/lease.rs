//! `Dynamic` database logins: External Secrets leases a new one from OpenBao whenever half of the last one's time is over.

use serde::Serialize;
use serde_json::json;

use super::access::{self, openbao_shared_name};
use super::draft::Draft;
use super::secrets::{ESO_API, GENERATOR_API};
use super::{database, servers, store};
use crate::descriptor::{Access, DatabaseSchema};
use crate::go_template::ENCODE;
use crate::resolve::{DatabaseServer, Plane, Service};

/// A role of OpenBao's database engine.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LeasedLogin<'a> {
    pub role: String,
    pub namespace: &'a str,
    /// The ServiceAccount that may ask for it.
    pub account: String,
    pub seconds: i64,
    statements: String,
    /// The engine's connection: its name, the server's address, and where the root password is kept.
    connection: String,
    address: String,
    root_path: String,
}

pub fn logins<'a>(plane: &Plane, service: &'a Service) -> Vec<LeasedLogin<'a>> {
    let (Some(lease), Some(server @ DatabaseServer::Managed(mariadb))) = (service.database_lease, &service.database)
    else {
        return Vec::new();
    };
    let login = |schema: &DatabaseSchema| {
        let grants = schema.names().map(|name| format!(" GRANT ALL PRIVILEGES ON `{name}`.* TO '{{{{name}}}}'@'%';"));
        LeasedLogin {
            role: openbao_shared_name(plane, &service.namespace, &schema.login_name(&service.name)),
            namespace: &service.namespace,
            account: format!("{}-db-creds", service.name),
            seconds: lease.as_secs(),
            statements: format!(
                "CREATE USER '{{{{name}}}}'@'%' IDENTIFIED BY '{{{{password}}}}';{}",
                grants.collect::<String>()
            ),
            connection: openbao_shared_name(plane, &mariadb.server.namespace, &mariadb.server.name),
            address: server.address(),
            root_path: servers::root_password(&mariadb.server).path,
        }
    };
    service.descriptor.databases.iter().map(login).collect()
}

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let logins = logins(plane, service);
    let mut drafts = logins.first().map(|it| access::drafts(&it.account, &Access::default())).unwrap_or_default();
    for (schema, login) in service.descriptor.databases.iter().zip(&logins) {
        let target = service.for_workloads(&service.connection_key(schema));
        let generator = json!({
            "path": format!("{}/creds/{}", plane.settings.open_bao.database_mount, login.role),
            "method": "GET",
            "provider": store::provider(plane, login.namespace, &login.account),
        });
        let url = database::url(&format!("{{{{ .username | {ENCODE} }}}}"), &login.address, schema);
        let source = json!({"apiVersion": GENERATOR_API, "kind": "VaultDynamicSecret", "name": target.secret});
        let spec = json!({
            "refreshInterval": format!("{}s", login.seconds / 2),
            "dataFrom": [{"sourceRef": {"generatorRef": source}}],
            // Pods may still need it after the spec has gone back to a static login.
            "target": {"name": target.secret, "creationPolicy": "Orphan", "template": {"data": {target.key: url}}},
        });
        drafts.push(Draft::custom(GENERATOR_API, "VaultDynamicSecret", &target.secret, generator));
        drafts.push(Draft::custom(ESO_API, "ExternalSecret", &target.secret, spec));
    }
    drafts
}
