//! The values of the platform's Helm charts. Each function gets the images in the order of its entry in `components`.

use serde_json::{Value, json};

use crate::model::Platform;

pub type Values = fn(&[Image], &Platform) -> Value;

/// The Secret with the certificate that OpenBao serves, and with which its members reach each other.
pub const OPENBAO_CERTIFICATE: &str = "openbao-tls";
/// The most members that OpenBao can have. The config names them all, so that adding members restarts none.
const OPENBAO_MEMBERS: u8 = 3;
/// The port of the container behind port 443 of Traefik's Service. A Gateway's listener must name it.
pub const GATEWAY_PORT: u16 = 8443;
pub const GATEWAY_CLASS: &str = "traefik";

/// An image reference in parts, because each chart takes it in a form of its own.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// The registry and the repository.
    pub name: &'a str,
    pub tag: &'a str,
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let (tagged, digest) = reference.split_once('@').map_or((reference, None), |(left, right)| (left, Some(right)));
        let (name, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
        Self { name, tag, digest }
    }

    fn with_digest_field(self) -> Value {
        json!({"repository": self.name, "tag": self.tag, "digest": self.digest})
    }

    fn with_digest_in_tag(self) -> Value {
        let tag = self.digest.map_or_else(|| self.tag.to_owned(), |digest| format!("{}@{digest}", self.tag));
        json!({"repository": self.name, "tag": tag})
    }

    fn with_sha_field(self) -> Value {
        let sha = self.digest.map(|digest| digest.trim_start_matches("sha256:"));
        self.with_registry(json!({"tag": self.tag, "sha": sha}))
    }

    /// Adds the name to `fields`, as a registry and a repository.
    fn with_registry(self, mut fields: Value) -> Value {
        let (registry, repository) = self.name.split_once('/').unwrap_or_default();
        (fields["registry"], fields["repository"]) = (registry.into(), repository.into());
        fields
    }
}

pub fn cert_manager(images: &[Image], _: &Platform) -> Value {
    json!({
        "crds": {"enabled": true},
        "image": images[0].with_digest_field(),
        "webhook": {"image": images[1].with_digest_field()},
        "cainjector": {"image": images[2].with_digest_field()},
        "acmesolver": {"image": images[3].with_digest_field()},
        // Flux retries the stages that need the webhook.
        "startupapicheck": {"enabled": false},
    })
}

pub fn external_secrets(images: &[Image], _: &Platform) -> Value {
    let image = images[0].with_digest_in_tag();
    json!({"image": image, "webhook": {"image": image}, "certController": {"image": image}})
}

pub fn mariadb_operator(images: &[Image], _: &Platform) -> Value {
    let image = images[0].with_digest_field();
    json!({
        "crds": {"enabled": true},
        "image": image,
        "webhook": {"image": image, "cert": {"certManager": {"enabled": true}}},
    })
}

pub fn openbao_operator(images: &[Image], _: &Platform) -> Value {
    json!({
        "image": images[0].with_digest_field(),
        // Otherwise the operator would set the Pod Security level of the plane's whole namespace.
        "tenancy": {"namespacePodSecurityLabels": {"mode": "external"}},
    })
}

pub fn vertical_pod_autoscaler(images: &[Image], _: &Platform) -> Value {
    json!({
        "recommender": {"image": images[0].with_digest_in_tag()},
        "updater": {"image": images[1].with_digest_in_tag()},
        "admissionController": {
            "image": images[2].with_digest_in_tag(),
            "certGen": {"enabled": false},
            "certManager": {"enabled": true, "createSelfSignedIssuer": {"enabled": true}},
        },
    })
}

pub fn prometheus(images: &[Image], _: &Platform) -> Value {
    let metrics = images[4];
    json!({
        "prometheusOperator": {
            "image": images[0].with_sha_field(),
            "prometheusConfigReloader": {"image": images[1].with_sha_field()},
            "admissionWebhooks": {"enabled": false},
            "tls": {"enabled": false},
        },
        "prometheus": {
            "prometheusSpec": {
                "image": images[2].with_sha_field(),
                // By default, Prometheus reads only the monitors and rules that have the label of this release.
                "podMonitorSelectorNilUsesHelmValues": false,
                "ruleSelectorNilUsesHelmValues": false,
                "serviceMonitorSelectorNilUsesHelmValues": false,
            },
        },
        "alertmanager": {"alertmanagerSpec": {"image": images[3].with_sha_field()}},
        "kube-state-metrics": {"image": metrics.with_registry(json!({"tag": metrics.tag, "sha": metrics.digest}))},
        "grafana": {"enabled": false},
        "nodeExporter": {"enabled": false},
    })
}

pub fn traefik(images: &[Image], _: &Platform) -> Value {
    let image = images[0];
    json!({
        "image": image.with_registry(image.with_digest_field()),
        "versionOverride": image.tag,
        "global": {"checkNewVersion": false},
        "deployment": {"replicas": 2},
        "providers": {
            "kubernetesGateway": {"enabled": true},
            "kubernetesCRD": {"enabled": false},
            "kubernetesIngress": {"enabled": false},
        },
        "ingressClass": {"enabled": false},
        "gatewayClass": {"name": GATEWAY_CLASS},
        "gateway": {"enabled": false},
        "ports": {
            "web": {"expose": {"default": false}},
            // By default, Traefik would end the upload of an image after a minute.
            "websecure": {"port": GATEWAY_PORT, "transport": {"respondingTimeouts": {"readTimeout": "0s"}}},
        },
    })
}

pub fn openbao(images: &[Image], settings: &Platform) -> Value {
    let image = images[0];
    json!({
        "global": {"tlsDisable": false},
        "injector": {"enabled": false},
        "server": {
            "image": image.with_registry(image.with_digest_in_tag()),
            // A member is ready only once it is unsealed, and the others must start before that.
            "podManagementPolicy": "Parallel",
            "ha": {
                "enabled": true,
                "replicas": settings.open_bao_replicas,
                // The default is the pod's IP address, which the certificate does not have.
                "apiAddr": "https://$(BAO_K8S_POD_NAME).openbao-internal:8200",
                // With one member, the budget would block every drain of its node.
                "disruptionBudget": {"enabled": settings.open_bao_replicas > 1},
                "raft": {"enabled": true, "setNodeId": true, "config": openbao_config()},
            },
            // A sealed member gets no requests, and a standby passes its requests on.
            "service": {"publishNotReadyAddresses": false, "active": {"enabled": false}, "standby": {"enabled": false}},
            "volumes": [{"name": "tls", "secret": {"secretName": OPENBAO_CERTIFICATE}}],
            "volumeMounts": [{"name": "tls", "mountPath": "/openbao/tls", "readOnly": true}],
            "extraEnvironmentVars": {
                "BAO_CACERT": "/openbao/tls/ca.crt",
                "BAO_CLIENT_CERT": "/openbao/tls/tls.crt",
                "BAO_CLIENT_KEY": "/openbao/tls/tls.key",
            },
        },
    })
}

/// The names by which OpenBao's members reach each other.
pub fn openbao_members() -> impl Iterator<Item = String> {
    (0..OPENBAO_MEMBERS).map(|index| format!("openbao-{index}.openbao-internal"))
}

fn openbao_config() -> String {
    let join = |member: String| {
        format!(
            r#"  retry_join {{
    leader_api_addr = "https://{member}:8200"
    leader_ca_cert_file = "/openbao/tls/ca.crt"
    leader_client_cert_file = "/openbao/tls/tls.crt"
    leader_client_key_file = "/openbao/tls/tls.key"
  }}
"#
        )
    };
    let joins: String = openbao_members().map(join).collect();
    // A standby's data can be stale. If a secret seemed absent there, External Secrets would store a new one.
    format!(
        r#"disable_standby_reads = true
listener "tcp" {{
  address = "[::]:8200"
  cluster_address = "[::]:8201"
  tls_cert_file = "/openbao/tls/tls.crt"
  tls_key_file = "/openbao/tls/tls.key"
  tls_client_ca_file = "/openbao/tls/ca.crt"
  tls_require_and_verify_client_cert = true
}}
storage "raft" {{
  path = "/openbao/data"
{joins}}}
"#
    )
}

#[cfg(test)]
mod tests {
    use super::Image;

    #[test]
    fn the_port_of_a_registry_is_no_tag() {
        let image = Image::parse("mirror.test:5000/openbao/openbao:2.6.2@sha256:abc");
        assert_eq!(
            (image.name, image.tag, image.digest),
            ("mirror.test:5000/openbao/openbao", "2.6.2", Some("sha256:abc"))
        );
        assert_eq!(Image::parse("mirror.test:5000/openbao").tag, "");
    }
}
