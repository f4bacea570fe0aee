//! Settings for pulling images, such as a mirror for a cluster that cannot reach the original registries.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NameRef;

const REFERENCE: &str = "^[a-z0-9][a-z0-9._:/-]*:[A-Za-z0-9_][A-Za-z0-9._-]{0,127}$";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Images {
    /// A registry that replaces the registry of every image: `ghcr.io/c5c3/glance` becomes `<mirror>/c5c3/glance`. By
    /// default, each image is pulled from its own registry.
    #[schemars(extend("pattern" = "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]+)?(/[a-z0-9]([a-z0-9._-]*[a-z0-9])?)*$"))]
    #[schemars(extend("x-safe" = true))]
    pub mirror: Option<String>,
    /// The Secrets with which nodes log in to the registry. They must exist in each namespace that runs pods.
    #[schemars(extend("x-safe" = true))]
    pub pull_secrets: Vec<NameRef>,
    /// Pins images to digests. Each key is the name and tag of an image before `mirror` is applied, such as
    /// `ghcr.io/c5c3/glance:2026.1`.
    #[schemars(extend("additionalProperties" = {"type": "string", "format": "image-digest"}))]
    #[schemars(extend("x-safe" = true))]
    pub digests: BTreeMap<String, String>,
    /// The images of the infrastructure servers. By default, forgec pins the images of MariaDB, its agent and
    /// Memcached, and the operators choose the other images.
    pub servers: ServerImages,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerImages {
    /// The MariaDB image, as `name:tag`. The default is a version that forgec pins.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-grows" = "a server cannot read the files of a newer one"))]
    pub database: Option<String>,
    /// The image of mariadb-operator, which runs as an agent beside each Galera node. The default is a version that
    /// forgec pins.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub database_agent: Option<String>,
    /// The Memcached image. The default is a version that forgec pins.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub cache: Option<String>,
    /// The RabbitMQ image. By default, the RabbitMQ operator chooses it.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-grows" = "a server cannot read the files of a newer one"))]
    pub messaging: Option<String>,
    /// The OpenBao image of a dedicated secret store. By default, openbao-operator chooses it.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-grows" = "a server cannot read the files of a newer one"))]
    pub secret_store: Option<String>,
    /// The image of the init container that openbao-operator adds. By default, the operator chooses it.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub secret_store_init: Option<String>,
    /// The image of Traefik, which adds TLS and counts each API's requests. By default, forgec pins it.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub api_proxy: Option<String>,
    /// With `monitoring`, the image of mysqld_exporter. By default, forgec pins it.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub database_exporter: Option<String>,
    /// With `monitoring`, the image of memcached_exporter. By default, forgec pins it.
    #[schemars(extend("pattern" = REFERENCE))]
    #[schemars(extend("x-safe" = true))]
    pub cache_exporter: Option<String>,
}

impl ServerImages {
    pub fn mariadb(&self) -> &str {
        self.database.as_deref().unwrap_or("docker.io/library/mariadb:11.8.10")
    }
}

impl Images {
    /// Applies the mirror and the digest to `reference`. Applying them a second time does not change the result.
    pub fn locate(&self, reference: &str) -> String {
        let digest = self.digests.get(reference).map(|digest| format!("@{digest}")).unwrap_or_default();
        let Some(mirror) = self.mirror.as_ref().filter(|mirror| !reference.starts_with(&format!("{mirror}/"))) else {
            return format!("{reference}{digest}");
        };
        // If the first part is not a host name, the image is on Docker Hub.
        match reference.split_once('/') {
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => {
                format!("{mirror}/{path}{digest}")
            }
            Some(_) => format!("{mirror}/{reference}{digest}"),
            None => format!("{mirror}/library/{reference}{digest}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mirrored() -> Images {
        Images { mirror: Some("mirror.test".to_owned()), ..Images::default() }
    }

    #[test]
    fn a_mirror_replaces_the_registry() {
        assert_eq!(mirrored().locate("ghcr.io/c5c3/glance:2026.1"), "mirror.test/c5c3/glance:2026.1");
        assert_eq!(mirrored().locate("localhost/glance:1"), "mirror.test/glance:1");
    }

    #[test]
    fn an_image_without_a_registry_keeps_its_docker_hub_path() {
        assert_eq!(mirrored().locate("openbao/openbao:2"), "mirror.test/openbao/openbao:2");
        assert_eq!(mirrored().locate("mariadb:11"), "mirror.test/library/mariadb:11");
    }

    #[test]
    fn a_digest_is_found_by_the_original_name_and_added_only_once() {
        let digests = BTreeMap::from([("ghcr.io/glance:1".to_owned(), "sha256:abc".to_owned())]);
        let images = Images { digests, ..mirrored() };
        assert_eq!(images.locate("ghcr.io/glance:1"), "mirror.test/glance:1@sha256:abc");
        assert_eq!(images.locate("mirror.test/glance:1@sha256:abc"), "mirror.test/glance:1@sha256:abc");
    }
}
