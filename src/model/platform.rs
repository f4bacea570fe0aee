//! The settings of the platform: the operators, issuers, Gateway and OpenBao that a plane runs on.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Platform {
    /// The parts that the cluster already has. Leaving out `gateway` also leaves out `gateway-api` and `traefik`. By
    /// default, forgec renders every part that the plane needs.
    #[schemars(extend("x-safe" = true))]
    pub leave_out: Vec<Part>,
    /// The number of OpenBao servers. Each needs a node of its own.
    #[schemars(extend("enum" = [1, 3]))]
    #[schemars(extend("x-grows" = "OpenBao would lose its quorum"))]
    pub open_bao_replicas: u8,
    /// A ClusterIssuer of yours that issues the Gateway's certificate. By default, the platform has a CA for it, which
    /// the cloud's users must trust. An ACME issuer must use DNS-01, because the Gateway has no port 80.
    #[schemars(extend("format" = "dns-subdomain"))]
    #[schemars(extend("x-safe" = true))]
    pub gateway_issuer: Option<String>,
    /// The other environments in this cluster. This platform also gets what their planes need. By default, there are
    /// none.
    #[schemars(extend("x-safe" = true))]
    pub shared_with: Vec<String>,
    /// The environment that renders the platform of this cluster, and whose other settings then apply. By default,
    /// this environment renders it.
    #[schemars(extend("x-safe" = true))]
    pub shared_from: Option<String>,
}

/// A part of the platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    CertManager,
    ExternalSecrets,
    MariadbOperator,
    RabbitmqOperator,
    RabbitmqTopologyOperator,
    KOrc,
    OpenbaoOperator,
    VerticalPodAutoscaler,
    Prometheus,
    GatewayApi,
    Traefik,
    Issuers,
    Gateway,
    Openbao,
}

impl Default for Platform {
    fn default() -> Self {
        Self {
            leave_out: Vec::new(),
            open_bao_replicas: 3,
            gateway_issuer: None,
            shared_with: Vec::new(),
            shared_from: None,
        }
    }
}

impl Platform {
    pub fn has(&self, part: Part) -> bool {
        let serves_the_gateway = matches!(part, Part::GatewayApi | Part::Traefik);
        !self.leave_out.contains(&part) && (!serves_the_gateway || self.has(Part::Gateway))
    }
}

impl Part {
    pub const STAGE_PREFIX: &str = "platform-";

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::CertManager => "cert-manager",
            Self::ExternalSecrets => "external-secrets",
            Self::MariadbOperator => "mariadb-operator",
            Self::RabbitmqOperator => "rabbitmq-operator",
            Self::RabbitmqTopologyOperator => "rabbitmq-topology-operator",
            Self::KOrc => "k-orc",
            Self::OpenbaoOperator => "openbao-operator",
            Self::VerticalPodAutoscaler => "vertical-pod-autoscaler",
            Self::Prometheus => "prometheus",
            Self::GatewayApi => "gateway-api",
            Self::Traefik => "traefik",
            Self::Issuers => "issuers",
            Self::Gateway => "gateway",
            Self::Openbao => "openbao",
        }
    }

    /// The name of the Flux Kustomization that applies the part. It is the same for every plane of the cluster.
    pub fn stage_name(self) -> String {
        format!("{}{}", Self::STAGE_PREFIX, self.name())
    }
}
