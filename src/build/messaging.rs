//! The Secret with a service's transport URL, which is put together in the cluster.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::draft::Draft;
use super::secrets::{self, Origin};
use super::store;
use crate::go_template::{self, ENCODE};
use crate::object::{Object, Unit};
use crate::resolve::{Broker, Plane, Server, Service};

const LOGIN_KEYS: [&str; 4] = ["username", "password", "host", "port"];

/// Copies the broker's Secrets from the plane's namespace to `namespace`, under the same names.
pub fn delivery(plane: &Plane, broker: &Broker, namespace: &str) -> Vec<Object> {
    let mut wanted = BTreeMap::<_, BTreeSet<_>>::new();
    match broker {
        Broker::Managed(server) => wanted.entry(login_secret(server)).or_default().extend(LOGIN_KEYS),
        Broker::Brownfield { url, ca } => {
            for it in [url].into_iter().chain(ca) {
                wanted.entry(it.secret.clone()).or_default().insert(it.key.as_str());
            }
        }
    }
    let owner = format!("{namespace}-broker");
    let copy = |(secret, keys): (&String, &BTreeSet<&str>)| {
        let template = keys.iter().map(|key| (*key, format!("{{{{ {} }}}}", go_template::value(key)))).collect();
        secrets::external(secret, &Origin::Given { owner: &owner, secret }, &Vec::from_iter(keys.clone()), template)
    };
    let copies: Vec<_> = wanted.iter().map(copy).collect();
    let store = store::local(&owner, plane.namespace, &Vec::from_iter(&copies));
    // The right to read is granted where the Secrets are, to an account in the other namespace.
    let place = |mut draft: Draft| {
        if let Some(subject) = draft.body.pointer_mut("/subjects/0") {
            subject["namespace"] = namespace.into();
        }
        let is_grant = draft.body["kind"] == "Role" || draft.body["kind"] == "RoleBinding";
        draft.into_object(Unit::Infra, if is_grant { plane.namespace } else { namespace }, &BTreeMap::new())
    };
    copies.into_iter().chain(store).map(place).collect()
}

fn login_secret(server: &Server) -> String {
    format!("{}-default-user", server.name)
}

pub fn draft(service: &Service) -> Option<Draft> {
    let (secret, keys, url) = match service.broker.as_ref()? {
        Broker::Managed(server) => {
            let login = format!("{{{{ .username | {ENCODE} }}}}:{{{{ .password | {ENCODE} }}}}");
            let url = format!("rabbit://{login}@{{{{ .host }}}}:{{{{ .port }}}}/");
            (login_secret(server), LOGIN_KEYS.to_vec(), url)
        }
        Broker::Brownfield { url, ca } => {
            // oslo.config would expand a `$`, and a URL without a port would put `:None` into Nova's cell.
            let value = format!("({} | trim | replace \"$\" \"%24\")", go_template::value(&url.key));
            let port = if ca.is_some() { 5671 } else { 5672 };
            let template = format!("{{{{ regexReplaceAll \"@([^@:/,]+)(/|$)\" {value} \"@${{1}}:{port}${{2}}\" }}}}");
            (url.secret.clone(), vec![url.key.as_str()], template)
        }
    };
    let target = Broker::url_key(&service.name);
    Some(secrets::external(
        &target.secret,
        &Origin::Given { owner: &service.name, secret: &secret },
        &keys,
        json!({target.key: url}),
    ))
}
