//! Where images come from, for a cluster that cannot reach their registries.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NameRef;

const REFERENCE: &str = "^[a-z0-9][a-z0-9._:/-]*:[A-Za-z0-9_][A-Za-z0-9._-]{0,127}$";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Images {
    /// Replaces the registry of every image: `ghcr.io/c5c3/glance` becomes `<mirror>/c5c3/glance`.
    #[schemars(extend("pattern" = "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]+)?(/[a-z0-9]([a-z0-9._-]*[a-z0-9])?)*$"))]
    #[schemars(extend("x-safe" = true))]
    pub mirror: Option<String>,
    /// Secrets with which nodes log in to the registry, in each namespace that runs pods.
    #[schemars(extend("x-safe" = true))]
    pub pull_secrets: Vec<NameRef>,
    /// The digest of each image, by its name and tag before mirroring, as in `ghcr.io/c5c3/glance:2026.1`.
    #[schemars(extend("additionalProperties" = {"type": "string", "format": "image-digest"}))]
    #[schemars(extend("x-safe" = true))]
    pub digests: BTreeMap<String, String>,
    /// The images of the backing servers. MariaDB, its agent and Memcached are pinned by default, and operators choose the others.
    pub servers: ServerImages,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerImages {
    /// MariaDB, as `name:tag`.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-grows" = "a server cannot read the files of a newer one"))]
    pub database: Option<String>,
    /// mariadb-operator's own image, which runs beside each Galera node.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub database_agent: Option<String>,
    /// Memcached.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub cache: Option<String>,
    /// RabbitMQ.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-grows" = "a server cannot read the files of a newer one"))]
    pub messaging: Option<String>,
    /// The OpenBao of a dedicated secret store.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-grows" = "a server cannot read the files of a newer one"))]
    pub secret_store: Option<String>,
    /// openbao-operator's init container.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub secret_store_init: Option<String>,
}

impl ServerImages {
    pub fn mariadb(&self) -> &str {
        self.database.as_deref().unwrap_or("docker.io/library/mariadb:11.8.8")
    }
}

impl Images {
    /// What nodes pull for `reference`. Applying it twice changes nothing more.
    pub fn locate(&self, reference: &str) -> String {
        let digest = self.digests.get(reference).map(|digest| format!("@{digest}")).unwrap_or_default();
        let Some(mirror) = self.mirror.as_ref().filter(|mirror| !reference.starts_with(&format!("{mirror}/"))) else {
            return format!("{reference}{digest}");
        };
        // A first part that is no host belongs to a name on Docker Hub.
        match reference.split_once('/') {
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => {
                format!("{mirror}/{path}{digest}")
            }
            Some(_) => format!("{mirror}/{reference}{digest}"),
            None => format!("{mirror}/library/{reference}{digest}"),
        }
    }
}
