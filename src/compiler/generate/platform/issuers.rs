//! The platform's ClusterIssuers, each with a CA of its own, and the certificate of its OpenBao.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Namespace;

use super::build;
use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::kubernetes::object::{Lifecycle, Object, Unit};
use crate::kubernetes::references::KindRef;
use crate::model::{OpenBao, Part};
use crate::platform::cert_manager::{Certificate, ClusterIssuer, Issuer};
use crate::platform::charts::{OPENBAO_CERTIFICATE, openbao_members};
use crate::platform::components::{CERT_MANAGER_NAMESPACE, OPENBAO_NAMESPACE};

const SELF_SIGNED: &str = "platform-self-signed";

pub fn objects(names: &BTreeSet<String>) -> Vec<Object> {
    if names.is_empty() {
        return Vec::new();
    }
    let in_stage = |object| build(object, Part::Issuers, CERT_MANAGER_NAMESPACE);
    let mut objects = vec![in_stage(ObjectBuilder::custom(SELF_SIGNED, Issuer::SelfSigned {}))];
    for name in names {
        let ca = format!("platform-{name}");
        objects.push(in_stage(ObjectBuilder::custom(
            &ca,
            Certificate::for_ca(&ca, KindRef { kind: "Issuer", name: SELF_SIGNED }),
        )));
        objects.push(unless_present(
            ObjectBuilder::custom(name, ClusterIssuer(Issuer::Ca { secret_name: &ca })),
            Part::Issuers,
        ));
    }
    objects
}

/// A new certificate would need a restart, which seals OpenBao. So this one lasts for many years.
pub fn for_openbao(settings: &OpenBao) -> [Object; 2] {
    let service = format!("openbao.{OPENBAO_NAMESPACE}.svc");
    let hosts: Vec<_> = [service].into_iter().chain(openbao_members()).collect();
    let issuer = KindRef { kind: &settings.issuer_ref.kind, name: &settings.issuer_ref.name };
    let certificate = Certificate {
        // The chart's probes and `setup.sh` reach the server in its own pod.
        ip_addresses: Some(&["127.0.0.1"]),
        ..Certificate::for_members(OPENBAO_CERTIFICATE, "openbao", &hosts, issuer)
    };
    [
        namespace(OPENBAO_NAMESPACE, Part::Openbao),
        build(ObjectBuilder::custom(OPENBAO_CERTIFICATE, certificate), Part::Openbao, OPENBAO_NAMESPACE),
    ]
}

pub fn namespace(name: &str, part: Part) -> Object {
    unless_present(ObjectBuilder::new(Namespace { metadata: named(name), ..Default::default() }), part)
}

/// A cluster-scoped object that never replaces one of the same name.
fn unless_present(object: ObjectBuilder, part: Part) -> Object {
    object.cluster_scoped().lifecycle(Lifecycle::Placeholder).build(Unit::Platform(part.name().to_owned()), "")
}
