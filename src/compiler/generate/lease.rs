//! `Dynamic` database logins. External Secrets leases a new one from OpenBao when half of the last one's time is over.

use serde::Serialize;

use super::access::{self, openbao_shared_name};
use super::builder::ObjectBuilder;
use super::infrastructure::root_password;
use super::{database, store};
use crate::compiler::resolve::{Database, DatabaseServer, Plane, Service};
use crate::kubernetes::labels::StringMap;
use crate::model::descriptor::{Access, DatabaseSchema};
use crate::platform::external_secrets::{DataFrom, ExternalSecret, Source, Target, VaultDynamicSecret};
use crate::syntax::go_template::ENCODE;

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
    /// The name of the engine's connection to the server.
    connection: String,
    address: String,
    /// Where OpenBao keeps the server's root password.
    root_path: String,
}

/// One login for each of the service's databases, if its logins are leased.
pub fn logins<'a>(plane: &Plane, service: &'a Service) -> Vec<LeasedLogin<'a>> {
    let Some(Database { lease: Some(lease), server: server @ DatabaseServer::Managed(mariadb), .. }) =
        &service.backing.database
    else {
        return Vec::new();
    };
    let login = |schema: &DatabaseSchema| {
        let grants: String =
            schema.names().map(|name| format!(" GRANT ALL PRIVILEGES ON `{name}`.* TO '{{{{name}}}}'@'%';")).collect();
        LeasedLogin {
            role: openbao_shared_name(plane, &service.namespace, &schema.login_name(&service.name)),
            namespace: &service.namespace,
            account: format!("{}-db-creds", service.name),
            seconds: lease.as_secs(),
            statements: format!("CREATE USER '{{{{name}}}}'@'%' IDENTIFIED BY '{{{{password}}}}';{grants}"),
            connection: openbao_shared_name(plane, &mariadb.server.namespace, &mariadb.server.name),
            address: server.address(),
            root_path: root_password(&mariadb.server).path,
        }
    };
    service.descriptor.databases.iter().map(login).collect()
}

pub fn objects(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    let logins = logins(plane, service);
    let Some(first) = logins.first() else { return Vec::new() };
    let mut objects = access::service_account(&first.account, &Access::default());
    for (schema, login) in service.descriptor.databases.iter().zip(&logins) {
        let target = service.key_for_workloads(&service.database_url_key(schema));
        let generator = VaultDynamicSecret {
            path: format!("{}/creds/{}", plane.settings.open_bao.database_mount, login.role),
            method: "GET",
            provider: store::openbao_login(plane, login.namespace, &login.account),
        };
        let url = database::url_template(&format!("{{{{ .username | {ENCODE} }}}}"), &login.address, schema);
        let mut urls = StringMap::from([("connection".to_owned(), url.clone())]);
        if let Some(tls) = service.database_tls() {
            urls.insert(target.key, format!("{url}&{}", database::tls_options(tls)));
        }
        let secret = ExternalSecret {
            refresh_interval: format!("{}s", login.seconds / 2),
            data_from: vec![DataFrom { source_ref: Source::generator::<VaultDynamicSecret>(&target.secret) }],
            target: Target::new(&target.secret, urls),
            ..Default::default()
        };
        objects.push(ObjectBuilder::custom(&target.secret, generator));
        // Pods may still need the Secret after the spec has gone back to a static login.
        objects.push(secret.orphaning().into());
    }
    objects
}
