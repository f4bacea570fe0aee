//! The Secret with a service's transport URL, which is put together in the cluster.

use serde_json::json;

use super::draft::Draft;
use super::secrets::{self, Origin};
use crate::go_template::{self, ENCODE};
use crate::resolve::{Broker, Service};

pub fn draft(service: &Service) -> Option<Draft> {
    let (secret, keys, url) = match service.broker.as_ref()? {
        Broker::Managed(server) => {
            let login = format!("{{{{ .username | {ENCODE} }}}}:{{{{ .password | {ENCODE} }}}}");
            let url = format!("rabbit://{login}@{{{{ .host }}}}:{{{{ .port }}}}/");
            (format!("{}-default-user", server.name), vec!["username", "password", "host", "port"], url)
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
        &Origin::Given { service, secret: &secret },
        &keys,
        json!({target.key: url}),
    ))
}
