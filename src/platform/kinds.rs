//! What is known of a kind, whether it is Kubernetes' own or an operator's.

use super::{Kind, OPERATORS, korc};
use crate::kubernetes::kinds::{COMMON_KINDS, IMMUTABLE_FIELDS, group_of, is_built_in, is_cluster_scoped};
use crate::kubernetes::object::Object;

/// The API version that is meant, if `kind` is known and cannot be in this group. An operator's group may have any kind.
pub fn corrected_api_version(api_version: &str, kind: &str) -> Option<&'static str> {
    let (right, _) = common_kinds().find(|(_, known)| *known == kind)?;
    let (group, right_group) = (group_of(api_version), group_of(right));
    let is_wrong = if group == right_group {
        // Kubernetes has withdrawn the beta versions of these kinds.
        is_built_in(right) && api_version.contains("beta")
    } else {
        !group.contains('.') || group.ends_with(".k8s.io") || strsim::osa_distance(group, right_group) <= 2
    };
    is_wrong.then_some(right)
}

/// The kind that is meant, if this API version has one that is spelled almost like `kind`.
pub fn corrected_kind(api_version: &str, kind: &str) -> Option<&'static str> {
    let is_near = |known: &str| known != kind && strsim::osa_distance(&known.to_lowercase(), &kind.to_lowercase()) <= 1;
    common_kinds().find(|(version, known)| *version == api_version && is_near(known)).map(|(_, known)| known)
}

pub fn is_known_to_be_namespaced(api_version: &str, kind: &str) -> bool {
    !is_cluster_scoped(kind) && common_kinds().any(|known| known == (api_version, kind))
}

/// The fields of `object` that the API server or an operator's webhook lets nobody change.
pub fn immutable_fields(object: &Object) -> Vec<&'static str> {
    let built_in =
        IMMUTABLE_FIELDS.iter().find(|(group, kind, _)| (*group, *kind) == (object.group_version().0, object.kind()));
    let of_operator = Kind::of(object).map(|kind| kind.immutable_fields);
    let mut fields = built_in.map(|(.., fields)| *fields).or(of_operator).unwrap_or_default().to_vec();
    if korc::OPERATOR.owns(object) {
        fields.push(korc::MANAGEMENT_POLICY);
    }
    if object.body["immutable"] == true {
        fields.extend(["data", "binaryData", "immutable"]);
    }
    fields
}

/// The field of `object` with the size of a volume, which can only grow.
pub fn volume_size_field(object: &Object) -> Option<&'static str> {
    if object.kind() == "PersistentVolumeClaim" {
        return Some("spec.resources.requests.storage");
    }
    Kind::of(object)?.volume_size
}

/// Each API version and kind that users often write themselves.
fn common_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    let groups = COMMON_KINDS.into_iter().chain(OPERATORS.into_iter().filter_map(|operator| operator.common_kinds));
    groups.flat_map(|(api_version, kinds)| kinds.iter().map(move |kind| (api_version, *kind)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_kind_in_a_wrong_or_withdrawn_group_is_corrected() {
        assert_eq!(corrected_api_version("v1", "Deployment"), Some("apps/v1"));
        assert_eq!(corrected_api_version("policy/v1beta1", "PodDisruptionBudget"), Some("policy/v1"));
        assert_eq!(corrected_api_version("certmanager.io/v1", "Issuer"), Some("cert-manager.io/v1"));
    }

    #[test]
    fn another_operator_may_have_a_kind_of_the_same_name() {
        assert_eq!(corrected_api_version("networking.istio.io/v1", "Gateway"), None);
    }
}
