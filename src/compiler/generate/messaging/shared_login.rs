//! The one login that all services use: that of an existing broker, or the managed broker's administrator.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::generate::builder::ObjectBuilder;
use crate::compiler::generate::secrets::Origin;
use crate::compiler::generate::store::{self, SecretCopy};
use crate::compiler::resolve::{BROKER_TLS_URL, Broker, Plane, Service};
use crate::kubernetes::labels::StringMap;
use crate::kubernetes::object::{Object, Unit};
use crate::platform::rabbitmq::{AMQP_PORT, AMQP_TLS_PORT, LOGIN_KEYS, login_secret};
use crate::syntax::go_template::{self, ENCODE};

pub fn transport_url(service: &Service, broker: &Broker) -> ObjectBuilder {
    let mut templates = StringMap::new();
    let (source, keys, template) = match broker {
        Broker::Managed(server, _) => {
            let login = format!("{{{{ .username | {ENCODE} }}}}:{{{{ .password | {ENCODE} }}}}");
            if server.tls.mode.is_offered() {
                templates
                    .insert(BROKER_TLS_URL.to_owned(), format!("rabbit://{login}@{}:{AMQP_TLS_PORT}/", server.host()));
            }
            let url = format!("rabbit://{login}@{{{{ .host }}}}:{{{{ .port }}}}/");
            (login_secret(&server.name), LOGIN_KEYS.to_vec(), url)
        }
        Broker::Brownfield { url, ca } => {
            // oslo.config would expand a `$`, and a URL without a port would put `:None` into Nova's cell.
            let value = format!("({} | trim | replace \"$\" \"%24\")", go_template::value(&url.key));
            let port = if ca.is_some() { AMQP_TLS_PORT } else { AMQP_PORT };
            let template = format!("{{{{ regexReplaceAll \"@([^@:/,]+)(/|$)\" {value} \"@${{1}}:{port}${{2}}\" }}}}");
            (url.secret.clone(), vec![url.key.as_str()], template)
        }
    };
    let target = Broker::shared_url_key(&service.name);
    let origin = Origin::Secret { owner: &service.name, name: &source };
    templates.insert(target.key, template);
    origin.external_secret(&target.secret, &keys, templates).into()
}

/// Copies the broker's Secrets from the plane's namespace to `namespace`, under the same names.
pub fn copy_secrets_to(plane: &Plane, broker: &Broker, namespace: &str) -> Vec<Object> {
    let mut keys_by_secret = BTreeMap::<_, BTreeSet<_>>::new();
    match broker {
        Broker::Managed(server, _) => keys_by_secret.entry(login_secret(&server.name)).or_default().extend(LOGIN_KEYS),
        Broker::Brownfield { url, ca } => {
            for source in [url].into_iter().chain(ca) {
                keys_by_secret.entry(source.secret.clone()).or_default().insert(source.key.as_str());
            }
        }
    }
    let copy =
        |(name, keys): (String, _)| SecretCopy { source: name.clone(), target: name, keys: Vec::from_iter(keys) };
    let copies: Vec<_> = keys_by_secret.into_iter().map(copy).collect();
    store::copy_secrets(&format!("{namespace}-broker"), &copies, plane.namespace, namespace, &Unit::Infra)
}
