//! The one table of versions: which programs a plane needs in its cluster, and how the platform installs each.
//!
//! The rendered platform, the generated README and `forgec doctor` all read it.

use super::charts::{self, Values};
use super::{korc, mariadb};
use crate::kubernetes::object::Object;
use crate::model::Part;

pub const OLDEST_KUBERNETES: &str = "1.33";
pub const OLDEST_FLUX: &str = "2.7";
/// The kustomize-controller of that Flux.
pub const OLDEST_KUSTOMIZE_CONTROLLER: &str = "1.7";
/// With these flags, kustomize-controller starts a stage sooner after the one that it waits for.
pub const FLUX_FLAGS: [&str; 3] =
    ["--requeue-dependency=5s", "--concurrent=16", "--feature-gates=CancelHealthCheckOnNewRevision=true"];

pub struct Component {
    pub part: Part,
    pub title: &'static str,
    /// The oldest version that the output works with.
    pub oldest: &'static str,
    /// Whether a plane needs the component for this object.
    pub is_needed_for: fn(&Object) -> bool,
    /// The parts that must be ready before it is installed.
    pub after: &'static [Part],
    pub namespace: &'static str,
    pub source: Source,
    /// The images that it runs. The first is its own, and that tag tells its version.
    pub images: &'static [&'static str],
}

pub enum Source {
    Chart {
        repository: &'static str,
        name: &'static str,
        version: &'static str,
        values: Values,
    },
    /// The project publishes no chart, so Flux applies a folder of its repository.
    Git {
        url: &'static str,
        commit: &'static str,
        path: &'static str,
        /// The name by which that folder refers to the component's image.
        image_name: Option<&'static str>,
    },
}

/// In the order in which they are installed.
pub static COMPONENTS: [Component; 12] = [
    Component {
        part: Part::CertManager,
        title: "cert-manager",
        oldest: "1.21",
        is_needed_for: |object| group(object) == "cert-manager.io",
        after: &[],
        namespace: CERT_MANAGER_NAMESPACE,
        source: Source::Chart {
            repository: "https://charts.jetstack.io",
            name: "cert-manager",
            version: "v1.21.1",
            values: charts::cert_manager,
        },
        images: &[
            "quay.io/jetstack/cert-manager-controller:v1.21.1",
            "quay.io/jetstack/cert-manager-webhook:v1.21.1",
            "quay.io/jetstack/cert-manager-cainjector:v1.21.1",
            "quay.io/jetstack/cert-manager-acmesolver:v1.21.1",
        ],
    },
    Component {
        part: Part::ExternalSecrets,
        title: "External Secrets Operator",
        oldest: "0.16.2",
        is_needed_for: |object| group(object).ends_with("external-secrets.io"),
        after: &[],
        namespace: "external-secrets",
        source: Source::Chart {
            repository: "https://charts.external-secrets.io",
            name: "external-secrets",
            version: "2.9.0",
            values: charts::external_secrets,
        },
        images: &["ghcr.io/external-secrets/external-secrets:v2.9.0"],
    },
    Component {
        part: Part::MariadbOperator,
        title: "mariadb-operator",
        oldest: "26.6",
        is_needed_for: |object| group(object) == "k8s.mariadb.com",
        after: &[Part::CertManager],
        namespace: "mariadb-system",
        source: Source::Chart {
            repository: "https://mariadb-operator.github.io/mariadb-operator",
            name: "mariadb-operator",
            version: "26.6.0",
            values: charts::mariadb_operator,
        },
        images: &[mariadb::AGENT_IMAGE],
    },
    Component {
        part: Part::RabbitmqOperator,
        title: "RabbitMQ's cluster-operator",
        oldest: "2.22",
        is_needed_for: |object| object.kind() == "RabbitmqCluster",
        after: &[Part::CertManager],
        namespace: "rabbitmq-system",
        source: Source::Git {
            url: "https://github.com/rabbitmq/cluster-operator",
            commit: "03e0b49c077a9c8d926fb4c8cbe2dd0bbdffd539",
            path: "config/installation",
            image_name: Some("ghcr.io/rabbitmq/cluster-operator"),
        },
        images: &["ghcr.io/rabbitmq/cluster-operator:2.22.3"],
    },
    Component {
        part: Part::RabbitmqTopologyOperator,
        title: "RabbitMQ's messaging-topology-operator",
        oldest: "1.20",
        is_needed_for: |object| group(object) == "rabbitmq.com" && object.kind() != "RabbitmqCluster",
        after: &[Part::CertManager, Part::RabbitmqOperator],
        namespace: "rabbitmq-system",
        source: Source::Git {
            url: "https://github.com/rabbitmq/messaging-topology-operator",
            commit: "bf34d8456e5c44e861d40e265085fe2e9b8d1976",
            path: "config/installation",
            image_name: Some("ghcr.io/rabbitmq/messaging-topology-operator"),
        },
        images: &["ghcr.io/rabbitmq/messaging-topology-operator:1.20.1"],
    },
    Component {
        part: Part::KOrc,
        title: "K-ORC",
        oldest: "3.0-pre1",
        is_needed_for: |object| korc::OPERATOR.owns(object),
        after: &[],
        namespace: korc::NAMESPACE,
        source: Source::Git {
            url: "https://github.com/k-orc/openstack-resource-controller",
            commit: "c22784ca3ff51e5a126ad5fec000205ad43eb16c",
            path: "config/default",
            image_name: Some("controller"),
        },
        images: &["quay.io/orc/openstack-resource-controller:commit-c22784c"],
    },
    Component {
        part: Part::OpenbaoOperator,
        title: "dc-tec's openbao-operator, with `tenancy.namespacePodSecurityLabels.mode=external`",
        oldest: "0.4",
        is_needed_for: |object| group(object) == "openbao.org",
        after: &[Part::CertManager],
        namespace: "openbao-operator-system",
        source: Source::Chart {
            repository: "oci://ghcr.io/dc-tec/charts",
            name: "openbao-operator",
            version: "0.4.2",
            values: charts::openbao_operator,
        },
        images: &["ghcr.io/dc-tec/openbao-operator:0.4.2"],
    },
    Component {
        part: Part::VerticalPodAutoscaler,
        title: "Vertical Pod Autoscaler",
        oldest: "1.4",
        is_needed_for: |object| group(object) == "autoscaling.k8s.io",
        after: &[Part::CertManager],
        namespace: "vertical-pod-autoscaler",
        source: Source::Chart {
            repository: "https://kubernetes.github.io/autoscaler",
            name: "vertical-pod-autoscaler",
            version: "0.11.0",
            values: charts::vertical_pod_autoscaler,
        },
        images: &[
            "registry.k8s.io/autoscaling/vpa-recommender:1.7.1",
            "registry.k8s.io/autoscaling/vpa-updater:1.7.1",
            "registry.k8s.io/autoscaling/vpa-admission-controller:1.7.1",
        ],
    },
    Component {
        part: Part::Prometheus,
        title: "Prometheus operator, with kube-state-metrics",
        oldest: "0.81",
        is_needed_for: |object| group(object) == "monitoring.coreos.com",
        after: &[],
        namespace: "monitoring",
        source: Source::Chart {
            repository: "oci://ghcr.io/prometheus-community/charts",
            name: "kube-prometheus-stack",
            version: "88.5.3",
            values: charts::prometheus,
        },
        images: &[
            "quay.io/prometheus-operator/prometheus-operator:v0.93.1",
            "quay.io/prometheus-operator/prometheus-config-reloader:v0.93.1",
            "quay.io/prometheus/prometheus:v3.14.0-distroless",
            "quay.io/prometheus/alertmanager:v0.34.0",
            "registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0",
        ],
    },
    Component {
        part: Part::GatewayApi,
        title: "the Gateway API, with a controller for it",
        oldest: "1.4",
        is_needed_for: |object| group(object) == "gateway.networking.k8s.io",
        after: &[],
        namespace: "",
        source: Source::Git {
            url: "https://github.com/kubernetes-sigs/gateway-api",
            commit: "8bb74df00e56ec8f944d48c25e6c1c9c2f6848e3",
            path: "config/crd/standard",
            image_name: None,
        },
        images: &[],
    },
    Component {
        part: Part::Traefik,
        title: "Traefik",
        oldest: "3.7",
        // Any controller can serve a Gateway of the user's own.
        is_needed_for: |_| false,
        after: &[Part::GatewayApi],
        namespace: GATEWAY_NAMESPACE,
        source: Source::Chart {
            repository: "https://traefik.github.io/charts",
            name: "traefik",
            version: "41.3.0",
            values: charts::traefik,
        },
        images: &["docker.io/library/traefik:v3.7.11"],
    },
    Component {
        part: Part::Openbao,
        title: "OpenBao",
        oldest: "2.0",
        is_needed_for: |object| object.kind() == "SecretStore" && object.body["spec"]["provider"]["vault"].is_object(),
        after: &[Part::CertManager, Part::Issuers],
        namespace: OPENBAO_NAMESPACE,
        source: Source::Chart {
            repository: "https://openbao.github.io/openbao-helm",
            name: "openbao",
            version: "0.29.2",
            values: charts::openbao,
        },
        images: &["quay.io/openbao/openbao:2.6.2"],
    },
];

/// cert-manager reads the Secrets of ClusterIssuers from its own namespace.
pub const CERT_MANAGER_NAMESPACE: &str = "cert-manager";
/// Where the pods of the platform's Gateways run.
pub const GATEWAY_NAMESPACE: &str = "traefik";
/// OpenBao's default address names this namespace.
pub const OPENBAO_NAMESPACE: &str = "shared-services";

impl Component {
    pub fn of(part: Part) -> Option<&'static Self> {
        COMPONENTS.iter().find(|component| component.part == part)
    }

    /// The components that these objects need.
    pub fn needed_by<'a>(objects: impl Iterator<Item = &'a Object> + Clone) -> Vec<&'static Self> {
        COMPONENTS.iter().filter(|component| objects.clone().any(component.is_needed_for)).collect()
    }

    /// The flag, in lower case, that tells the component from other uses of its image, such as the proxy in an API's pod.
    pub fn identifying_flag(&self) -> Option<&'static str> {
        (self.part == Part::Traefik).then_some("--providers.kubernetesgateway")
    }

    /// The version that the platform installs.
    pub fn pinned(&self) -> String {
        match (self.images.first(), &self.source) {
            (Some(image), _) => charts::Image::parse(image).tag.trim_start_matches('v').to_owned(),
            (None, Source::Chart { version, .. }) => (*version).to_owned(),
            (None, Source::Git { commit, .. }) => format!("commit-{}", &commit[..7]),
        }
    }
}

/// The parts that must be ready before this one is applied.
pub fn parts_before(part: Part) -> &'static [Part] {
    match part {
        Part::Issuers => &[Part::CertManager],
        Part::Gateway => &[Part::CertManager, Part::GatewayApi],
        _ => Component::of(part).map_or(&[], |component| component.after),
    }
}

fn group(object: &Object) -> &str {
    object.group_version().0
}
