//! What "has a database" yields: the schema, its login, and the Secret with its URL.

use serde_json::json;

use super::draft::Draft;
use super::secrets::{self, Origin};
use crate::descriptor::{DatabaseSchema, GeneratedSecret};
use crate::go_template::ENCODE;
use crate::resolve::{DatabaseServer, MariaDb, Plane, Service};

pub const MARIADB_API: &str = "k8s.mariadb.com/v1alpha1";

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let Some(server) = &service.database else { return Vec::new() };
    let for_schema = |schema| match server {
        DatabaseServer::Managed(mariadb) => managed(plane, service, schema, server, mariadb),
        DatabaseServer::Brownfield { secret, .. } => {
            let user = format!("{{{{ .username | {ENCODE} }}}}");
            vec![connection(
                service,
                schema,
                server,
                &user,
                &Origin::Given { service, secret },
                &["username", "password"],
            )]
        }
    };
    service.descriptor.databases.iter().flat_map(for_schema).collect()
}

fn managed(
    plane: &Plane,
    service: &Service,
    schema: &DatabaseSchema,
    server: &DatabaseServer,
    mariadb: &MariaDb,
) -> Vec<Draft> {
    let login = schema.login_name(&service.name);
    let path = format!("openstack/{}/{}/{}/db", schema.login_name(service.key()), service.namespace, plane.name);
    let password = GeneratedSecret::password(format!("{login}-db-credentials"), path);
    let origin = Origin::OpenBao { path: &password.path };

    let mut credentials = secrets::external(
        &password.name,
        &origin,
        &["password"],
        json!({"username": login, "password": "{{ .password }}"}),
    );
    // The operator then applies a changed password at once.
    credentials.body["spec"]["target"]["template"]["metadata"] = json!({"labels": {"k8s.mariadb.com/watch": ""}});

    let sql = |kind, name: &str, mut spec: serde_json::Value| {
        spec["mariaDbRef"] = json!({"name": mariadb.server.name});
        // The operator's default is to drop what is pruned.
        spec["cleanupPolicy"] = "Skip".into();
        Draft::custom(MARIADB_API, kind, name, spec)
    };
    let user = json!({
        "passwordSecretKeyRef": {"name": password.name, "key": password.key},
        "maxUserConnections": service.connection_cap(),
    });
    let mut drafts = secrets::seed(&password);
    drafts.extend([
        credentials,
        connection(service, schema, server, &login, &origin, &["password"]),
        sql("User", &login, user),
    ]);
    for name in schema.names() {
        let object = if *name == schema.name { login.clone() } else { format!("{login}-{}", name.replace('_', "-")) };
        let grant = json!({"username": login, "database": name, "table": "*", "privileges": ["ALL PRIVILEGES"]});
        drafts.push(
            sql("Database", &object, json!({"name": name, "characterSet": "utf8", "collate": "utf8_general_ci"}))
                .kept(),
        );
        drafts.push(sql("Grant", &object, grant));
    }
    drafts
}

fn connection(
    service: &Service,
    schema: &DatabaseSchema,
    server: &DatabaseServer,
    user: &str,
    origin: &Origin,
    keys: &[&str],
) -> Draft {
    let url = format!(
        "mysql+pymysql://{user}:{{{{ .password | {ENCODE} }}}}@{}/{}?charset=utf8",
        server.address(),
        schema.name
    );
    secrets::external(
        &format!("{}-db-connection", schema.login_name(&service.name)),
        origin,
        keys,
        json!({"connection": url}),
    )
}
