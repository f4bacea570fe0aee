//! The database, the cache and the broker.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SecretRef;

/// The prefix of the shared servers' default names.
const SHARED: &str = "openstack";

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Infrastructure {
    /// The database server. By default, forgec renders a MariaDB. Set `host` to use an existing server.
    pub database: Database,
    /// The cache. By default, forgec renders a Memcached. Set `servers` to use existing servers.
    pub cache: Cache,
    /// The RabbitMQ broker, which some services need. Write `{}` to have forgec render one, or set `secretRef` to use
    /// an existing one. By default, the plane has no broker.
    pub messaging: Option<Messaging>,
    /// Has no effect. Only the resource kinds with which tenants place orders in CobaltCore use it.
    #[schemars(length(max = 262), extend("format" = "address"))]
    #[schemars(extend("x-safe" = true))]
    pub published_database_endpoint: Option<String>,
    /// Has no effect. Only the resource kinds with which tenants place orders in CobaltCore use it.
    #[schemars(length(max = 262), extend("format" = "address"))]
    #[schemars(extend("x-safe" = true))]
    pub published_messaging_endpoint: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Database {
    /// Names the MariaDB that forgec renders. The default name is `openstack-db`.
    #[schemars(extend("x-frozen" = "the data would stay behind, except with a restore into a new server"))]
    pub cluster_ref: Option<ClusterRef>,
    /// The host of an existing database server, which must already have a schema for each service. By default, forgec
    /// renders a MariaDB.
    #[schemars(extend("format" = "host"))]
    #[schemars(extend("x-warns" = "the schemas may stay behind"))]
    pub host: Option<String>,
    /// The port of the database server. The default is 3306.
    #[schemars(range(min = 1))]
    #[schemars(extend("x-warns" = "the schemas may stay behind"))]
    pub port: Option<u16>,
    /// The name of Keystone's schema. The default is `keystone`. The schema of each other service is named after that
    /// service.
    #[schemars(extend("format" = "sql-name"))]
    #[schemars(extend("x-frozen" = "the tables would stay behind"))]
    pub database: Option<String>,
    /// The Secret that holds the credentials for `host`, under the keys `username` and `password`. The default name is
    /// `keystone-db`.
    #[schemars(extend("x-safe" = true))]
    pub secret_ref: Option<SecretRef>,
    /// With `Static`, the database credentials are fixed. With `Dynamic`, they are leased from OpenBao, which needs the
    /// upgrade-runner. The default is `Static`.
    #[schemars(extend("x-safe" = true))]
    pub credentials_mode: Option<CredentialsMode>,
    /// The number of MariaDB pods: 1, or at least 3 for a Galera cluster. It overrides `sizing.database.replicas`.
    #[schemars(range(min = 1, max = 99))]
    #[schemars(extend("x-frozen" = "the operator cannot reshape a server"))]
    pub replicas: Option<i32>,
    /// The size of each replica's volume. It overrides `sizing.database.storageSize`.
    #[schemars(extend("format" = "storage-size"))]
    #[schemars(extend("x-grows" = "a volume cannot shrink"))]
    pub storage_size: Option<String>,
    /// The StorageClass of the volumes. The default is the cluster's default class.
    #[schemars(extend("format" = "dns-subdomain"))]
    #[schemars(extend("x-guarded" = "a claim keeps its class"))]
    pub storage_class_name: Option<String>,
    /// Encrypts the connections to the database with certificates of your own. By default, a managed database follows
    /// the Environment's `tls`, and the connections to any other are not encrypted.
    #[schemars(extend("x-safe" = true))]
    pub tls: Option<DatabaseTls>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseTls {
    /// How strictly TLS is enforced. Clients verify the server's CA in every mode that uses TLS, and with `verify-full`
    /// also its host name. With `prefer`, a managed server still accepts clients without TLS. The default is `require`.
    #[serde(default)]
    pub mode: TlsMode,
    /// A Secret with the CA that signed the server's certificate. The default key is `ca.crt`.
    pub ca_bundle_secret_ref: SecretRef,
    /// A Secret with the client certificate, under the keys `tls.crt` and `tls.key`. With a managed server, the Secret
    /// `<plane>-<service>-db-client` is issued for you.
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
    /// The name of the MariaDB. `owner` is `<plane>-<service>` for a dedicated server, and `None` for the shared one.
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
    /// Names the Memcached that forgec renders. The default name is `openstack-memcached`.
    #[schemars(extend("x-frozen" = "running pods would lose their cache"))]
    pub cluster_ref: Option<ClusterRef>,
    /// Existing Memcached servers, each as `host:port`. By default, forgec renders a Memcached.
    #[schemars(extend("items" = {"type": "string", "format": "address"}))]
    #[schemars(extend("x-safe" = true))]
    pub servers: Vec<String>,
    /// The oslo.cache backend. The default is `oslo_cache.memcache_pool`.
    #[schemars(extend("format" = "line"))]
    #[schemars(extend("x-safe" = true))]
    pub backend: Option<String>,
    /// The number of Memcached pods. It overrides `sizing.cache.replicas`.
    #[schemars(range(min = 1, max = 64))]
    #[schemars(extend("x-safe" = true))]
    pub replicas: Option<i32>,
}

impl Cache {
    /// The name of the Memcached. `owner` has the same meaning as in [`Database::name`].
    pub fn name(&self, owner: Option<&str>) -> String {
        name_or(&self.cluster_ref, owner.map_or(format!("{SHARED}-memcached"), |owner| format!("{owner}-cache")))
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Messaging {
    /// Names the RabbitmqCluster that forgec renders. The default name is `openstack-rabbitmq`.
    #[schemars(extend("x-frozen" = "queued messages would be lost"))]
    pub cluster_ref: Option<ClusterRef>,
    /// A Secret with the complete `rabbit://` URL of an existing broker. The default key is `transport_url`. Without
    /// this field, forgec renders a broker.
    #[schemars(extend("x-safe" = true))]
    pub secret_ref: Option<SecretRef>,
    /// The number of RabbitMQ pods. It overrides `sizing.messaging.replicas`.
    #[schemars(range(min = 1, max = 64))]
    #[schemars(extend("x-grows" = "the operator removes no node"))]
    pub replicas: Option<i32>,
    /// The size of each replica's volume. By default, the operator claims 10Gi.
    #[schemars(extend("format" = "storage-size"))]
    #[schemars(extend("x-grows" = "a volume cannot shrink"))]
    pub storage_size: Option<String>,
    /// The StorageClass of the volumes. The default is the cluster's default class.
    #[schemars(extend("format" = "dns-subdomain"))]
    #[schemars(extend("x-guarded" = "a claim keeps its class"))]
    pub storage_class_name: Option<String>,
    /// How the services log in to a broker that forgec renders. With `PerService`, each has its own user and virtual
    /// host. With `Shared`, all use the administrator. A running plane goes from `Shared` through `Moving` to
    /// `PerService`. The default is `PerService`.
    #[schemars(extend("x-warns" = "without the step `Moving`, messages would be lost"))]
    pub logins: Option<BrokerLogins>,
    /// Makes the services connect to an existing broker over TLS. By default, they do not use TLS.
    #[schemars(extend("x-safe" = true))]
    pub tls: Option<MessagingTls>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum BrokerLogins {
    Shared,
    Moving,
    PerService,
}

impl Messaging {
    pub fn name(&self) -> String {
        name_or(&self.cluster_ref, format!("{SHARED}-rabbitmq"))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessagingTls {
    /// A Secret with the CA that signed the broker's certificate. The default key is `ca.crt`.
    pub ca_bundle_secret_ref: SecretRef,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ClusterRef {
    /// The name of the server's object. Its Service gets the same name.
    #[schemars(extend("format" = "service-name"))]
    pub name: Option<String>,
}

fn name_or(reference: &Option<ClusterRef>, default: String) -> String {
    reference.as_ref().and_then(|cluster| cluster.name.clone()).unwrap_or(default)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum CredentialsMode {
    Static,
    Dynamic,
}
