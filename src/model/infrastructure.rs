//! The database, the cache and the broker.

use schemars::JsonSchema;
use serde::Deserialize;

use super::SecretRef;

/// The start of the shared servers' default names.
const SHARED: &str = "openstack";

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Infrastructure {
    /// A MariaDB that forgec renders, or with `host` one that exists already.
    pub database: Database,
    /// A Memcached that forgec renders, or with `servers` one that exists already.
    pub cache: Cache,
    /// The RabbitMQ that some services need. `{}` renders one, and `secretRef` names one that exists already.
    pub messaging: Option<Messaging>,
    /// No effect: only the tenants' order kinds use it.
    #[schemars(length(max = 262), extend("format" = "address"))]
    #[schemars(extend("x-safe" = true))]
    pub published_database_endpoint: Option<String>,
    /// No effect: only the tenants' order kinds use it.
    #[schemars(length(max = 262), extend("format" = "address"))]
    #[schemars(extend("x-safe" = true))]
    pub published_messaging_endpoint: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Database {
    /// The MariaDB to render. The default name is `openstack-db`.
    #[schemars(extend("x-frozen" = "the data would stay behind, except with a restore into a new server"))]
    pub cluster_ref: Option<ClusterRef>,
    /// An existing server, which must already have each service's schema.
    #[schemars(extend("format" = "host"))]
    #[schemars(extend("x-warns" = "the schemas may stay behind"))]
    pub host: Option<String>,
    /// The server's port. The default is 3306.
    #[schemars(range(min = 1))]
    #[schemars(extend("x-warns" = "the schemas may stay behind"))]
    pub port: Option<u16>,
    /// Keystone's schema. The default is `keystone`. The other services' schemas are named after them.
    #[schemars(extend("format" = "sql-name"))]
    #[schemars(extend("x-frozen" = "the tables would stay behind"))]
    pub database: Option<String>,
    /// With `host`, the Secret with the keys `username` and `password`. The default name is `keystone-db`.
    #[schemars(extend("x-safe" = true))]
    pub secret_ref: Option<SecretRef>,
    /// Whether logins are fixed, which is the default, or leased from OpenBao, which needs the upgrade-runner.
    #[schemars(extend("x-safe" = true))]
    pub credentials_mode: Option<CredentialsMode>,
    /// 1, or at least 3 for Galera. Wins over `sizing.database.replicas`.
    #[schemars(range(min = 1, max = 99))]
    #[schemars(extend("x-frozen" = "the operator cannot reshape a server"))]
    pub replicas: Option<i32>,
    /// The size of each replica's volume. Wins over `sizing.database.storageSize`.
    #[schemars(extend("format" = "storage-size"))]
    #[schemars(extend("x-grows" = "a volume cannot shrink"))]
    pub storage_size: Option<String>,
    /// Encrypts the connections of every pod that uses the database.
    #[schemars(extend("x-safe" = true))]
    pub tls: Option<DatabaseTls>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseTls {
    /// Clients check the CA in every mode, and the host name with `verify-full`. With `prefer`, a managed server
    /// still admits clients without TLS. The default is `require`.
    #[serde(default)]
    pub mode: TlsMode,
    /// The CA of the server's certificate. The default key is `ca.crt`.
    pub ca_bundle_secret_ref: SecretRef,
    /// A Secret with `tls.crt` and `tls.key`. With a managed server, `<plane>-<service>-db-client` is issued for you.
    pub client_cert_secret_ref: SecretRef,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TlsMode {
    Disabled,
    Prefer,
    #[default]
    Require,
    VerifyCa,
    VerifyFull,
}

impl Database {
    /// The MariaDB's name. A dedicated one has an `owner`, which is `<plane>-<service>`.
    pub fn name(&self, owner: Option<&str>) -> String {
        name_or(&self.cluster_ref, format!("{}-db", owner.unwrap_or(SHARED)))
    }

    pub fn identity_schema(&self) -> &str {
        self.database.as_deref().unwrap_or("keystone")
    }

    pub fn secret(&self) -> &str {
        self.secret_ref.as_ref().map_or("keystone-db", |secret| &secret.name)
    }

    pub fn active_tls(&self) -> Option<&DatabaseTls> {
        self.tls.as_ref().filter(|tls| tls.mode != TlsMode::Disabled)
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Cache {
    /// The Memcached to render. The default name is `openstack-memcached`.
    #[schemars(extend("x-frozen" = "running pods would lose their cache"))]
    pub cluster_ref: Option<ClusterRef>,
    /// Existing servers, each as `host:port`.
    #[schemars(extend("items" = {"type": "string", "format": "address"}))]
    #[schemars(extend("x-safe" = true))]
    pub servers: Vec<String>,
    /// The oslo.cache backend. The default is `oslo_cache.memcache_pool`.
    #[schemars(extend("format" = "line"))]
    #[schemars(extend("x-safe" = true))]
    pub backend: Option<String>,
    /// Wins over `sizing.cache.replicas`.
    #[schemars(range(min = 1, max = 64))]
    #[schemars(extend("x-safe" = true))]
    pub replicas: Option<i32>,
}

impl Cache {
    /// The Memcached's name, as for a database.
    pub fn name(&self, owner: Option<&str>) -> String {
        name_or(&self.cluster_ref, owner.map_or(format!("{SHARED}-memcached"), |owner| format!("{owner}-cache")))
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Messaging {
    /// The RabbitmqCluster to render. The default name is `openstack-rabbitmq`.
    #[schemars(extend("x-frozen" = "queued messages would be lost"))]
    pub cluster_ref: Option<ClusterRef>,
    /// A Secret with the whole `rabbit://` URL of an existing broker. The default key is `transport_url`.
    #[schemars(extend("x-safe" = true))]
    pub secret_ref: Option<SecretRef>,
    /// Wins over `sizing.messaging.replicas`.
    #[schemars(range(min = 1, max = 64))]
    #[schemars(extend("x-grows" = "the operator removes no node"))]
    pub replicas: Option<i32>,
    /// Connects to an existing broker over TLS.
    #[schemars(extend("x-safe" = true))]
    pub tls: Option<MessagingTls>,
}

impl Messaging {
    pub fn name(&self) -> String {
        name_or(&self.cluster_ref, format!("{SHARED}-rabbitmq"))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessagingTls {
    /// The CA of the broker's certificate. The default key is `ca.crt`.
    pub ca_bundle_secret_ref: SecretRef,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ClusterRef {
    /// The object's name, which is also that of its Service.
    #[schemars(extend("format" = "service-name"))]
    pub name: Option<String>,
}

fn name_or(reference: &Option<ClusterRef>, default: String) -> String {
    reference.as_ref().and_then(|it| it.name.clone()).unwrap_or(default)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum CredentialsMode {
    Static,
    Dynamic,
}
