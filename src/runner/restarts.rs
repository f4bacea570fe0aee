//! Which pods hold a value that has changed since they read it.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use sha2::{Digest, Sha256};

use crate::kubernetes::digest;
use crate::model::managed::{Reader, SecretKey, Spec, Workload};

/// By `secret/key`.
pub type Digests = BTreeMap<String, String>;

/// A value that is missing keeps its last digest, since new pods could not start without it.
pub fn digests(spec: &Spec, secrets: &BTreeMap<&str, Secret>, before: &Digests) -> Digests {
    let now = |read: &SecretKey| {
        let secret = secrets.get(read.secret.as_str())?;
        // Only those who may read the Secret know its UID, so nobody else can test guesses against the digest.
        let salted = Sha256::new().chain_update(secret.uid()?).chain_update(&secret.data.as_ref()?.get(&read.key)?.0);
        Some(digest::hex(&salted.finalize()[..8]))
    };
    spec.reads().filter_map(|read| Some((id(read), now(read).or_else(|| before.get(&id(read)).cloned())?))).collect()
}

/// Each with a stamp of its values. One that is seen for the first time is what the pods have.
pub fn stale<'a>(spec: &'a Spec, before: &Digests, now: &Digests) -> Vec<(&'a Workload, String)> {
    let has_changed = |read: &SecretKey| before.get(&id(read)).is_some_and(|old| Some(old) != now.get(&id(read)));
    let stale = spec.restarts.iter().filter(|reader| reader.reads.iter().any(has_changed));
    stale.map(|Reader { workload, reads }| (workload, stamp(reads, now))).collect()
}

pub fn stamp(reads: &[SecretKey], digests: &Digests) -> String {
    digest::short(&reads.iter().filter_map(|read| digests.get(&id(read)).cloned()).collect::<String>())
}

fn id(read: &SecretKey) -> String {
    format!("{}/{}", read.secret, read.key)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_changed_value_restarts_and_only_those_who_read_it() {
        let reader = |name, key| json!({"kind": "Deployment", "namespace": "n", "name": name, "reads": [{"secret": "s", "key": key}]});
        let spec: Spec =
            serde_json::from_value(json!({"restarts": [reader("api", "a"), reader("worker", "b")]})).unwrap();
        let mut seen = Digests::new();
        let mut restarted = |data| {
            let secret = serde_json::from_value(json!({"metadata": {"uid": "1"}, "data": data})).unwrap();
            let now = digests(&spec, &BTreeMap::from([("s", secret)]), &seen);
            let names: Vec<_> = stale(&spec, &seen, &now).iter().map(|(workload, _)| workload.name.as_str()).collect();
            seen = now;
            names.join(" ")
        };
        assert_eq!(restarted(json!({"a": "YQ==", "b": "Yg=="})), "");
        assert_eq!(restarted(json!({"a": "YQ==", "b": "Yg==", "unread": "Yw=="})), "");
        assert_eq!(restarted(json!({"a": "Yw==", "b": "Yg=="})), "api");
        assert_eq!(restarted(json!({})), "");
        assert_eq!(restarted(json!({"a": "Yw==", "b": "Yw=="})), "worker");
    }
}
