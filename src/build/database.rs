//! What "has a database" yields: the schema, its login, and the Secret with its URL.

use serde_json::json;

use super::draft::Draft;
use super::pod::{INSTANCE, NAME};
use super::secrets::{self, Origin};
use crate::descriptor::{DatabaseSchema, GeneratedSecret};
use crate::go_template::ENCODE;
use crate::resolve::{DatabaseServer, MariaDb, Plane, PrimaryService, Service};
use crate::spec::TlsMode;

pub const MARIADB_API: &str = "k8s.mariadb.com/v1alpha1";
/// Where the CA and the client certificate are mounted.
pub const TLS_DIRECTORY: &str = "/etc/db-tls";
/// The operator pastes a login's password between single quotes, so it reads a copy that is escaped for that.
const SQL_PASSWORD: &str = "password.sql";
const SQL_ESCAPED: &str = r"{{ .password | replace `\` `\\` | replace `'` `''` }}";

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
                &Origin::Given { owner: &service.name, secret },
                &["username", "password"],
            )]
        }
    };
    let mut drafts: Vec<_> = service.descriptor.databases.iter().flat_map(for_schema).collect();
    if let DatabaseServer::Managed(mariadb) = server {
        drafts.extend(client_certificate(plane, service));
        drafts.extend(primary_service(mariadb));
    }
    drafts
}

/// The operator gives this label to one pod of each server, with or without Galera.
fn primary_service(mariadb: &MariaDb) -> Option<Draft> {
    let PrimaryService::Rendered(name) = &mariadb.service else { return None };
    let selector = json!({NAME: "mariadb", INSTANCE: mariadb.server.name, "k8s.mariadb.com/role": "primary"});
    let spec = json!({"selector": selector, "ports": [{"name": "mariadb", "port": mariadb.port}]});
    Some(Draft::custom("v1", "Service", name, spec))
}

/// The certificate that CobaltCore issues, if the spec refers to it.
fn client_certificate(plane: &Plane, service: &Service) -> Option<Draft> {
    let name = format!("{}-db-client", service.name);
    service.database_tls.as_ref().filter(|tls| tls.client_cert_secret_ref.name == name)?;
    let spec = json!({
        "secretName": name,
        "commonName": service.name,
        "usages": ["digital signature", "key encipherment", "client auth"],
        "issuerRef": {"kind": "ClusterIssuer", "name": plane.settings.database.cluster_issuer},
    });
    Some(Draft::custom("cert-manager.io/v1", "Certificate", &name, spec))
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
    let generated = Origin::OpenBao { path: &password.path };
    let origin =
        mariadb.password_secret.as_ref().map_or(generated, |secret| Origin::Given { owner: &service.name, secret });

    let mut credentials = secrets::external(
        &password.name,
        &origin,
        &["password"],
        json!({"username": login, "password": "{{ .password }}", SQL_PASSWORD: SQL_ESCAPED}),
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
        "passwordSecretKeyRef": {"name": password.name, "key": SQL_PASSWORD},
        "maxUserConnections": service.connection_cap(),
    });
    let mut drafts = if mariadb.password_secret.is_some() { Vec::new() } else { secrets::seed(&password) };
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

/// A Go template of the URL, over `.password`.
pub fn url(user: &str, address: &str, schema: &DatabaseSchema) -> String {
    format!("mysql+pymysql://{user}:{{{{ .password | {ENCODE} }}}}@{address}/{}?charset=utf8", schema.name)
}

fn connection(
    service: &Service,
    schema: &DatabaseSchema,
    server: &DatabaseServer,
    user: &str,
    origin: &Origin,
    keys: &[&str],
) -> Draft {
    let url = url(user, &server.address(), schema);
    let (target, mut template) = (service.connection_key(schema), json!({"connection": url}));
    if let Some(tls) = &service.database_tls {
        // Given `ssl_verify_cert` as well, PyMySQL would drop the three files that SQLAlchemy hands it.
        let files =
            format!("ssl_ca={TLS_DIRECTORY}/ca.crt&ssl_cert={TLS_DIRECTORY}/tls.crt&ssl_key={TLS_DIRECTORY}/tls.key");
        template[&target.key] = format!("{url}&{files}&ssl_check_hostname={}", tls.mode == TlsMode::VerifyFull).into();
    }
    secrets::external(&target.secret, origin, keys, template)
}
