//! How secret values get to the pods without passing through git.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::draft::Draft;
use super::store;
use crate::descriptor::{ConfigFormat, GeneratedSecret, SecretKey};
use crate::digest;
use crate::go_template::value;
use crate::resolve::{ConfigFile, Plane, STORE, Service};

pub const ESO_API: &str = "external-secrets.io/v1";
pub const GENERATOR_API: &str = "generators.external-secrets.io/v1alpha1";

/// Where an ExternalSecret takes its values from.
pub enum Origin<'a> {
    OpenBao {
        path: &'a str,
    },
    /// A Secret of the user's, read through the store of `owner`.
    Given {
        owner: &'a str,
        secret: &'a str,
    },
}

impl Origin<'_> {
    /// The store's name, and the entry in it.
    pub fn parts(&self) -> (String, &str) {
        match self {
            Self::OpenBao { path } => (STORE.to_owned(), path),
            Self::Given { owner, secret } => (store::local_name(owner), secret),
        }
    }
}

/// The service's generated secrets, and its escaped copies of the user's.
pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let mut copies = BTreeMap::<_, BTreeSet<_>>::new();
    for (format, _, _, key) in service.all_config().flat_map(ConfigFile::secrets) {
        if format == ConfigFormat::Oslo && !key.verbatim && !is_generated(service, key) {
            copies.entry(key.secret.as_str()).or_default().insert(key.key.as_str());
        }
    }
    let copy = |(secret, keys): (&str, BTreeSet<&str>)| {
        let template = keys.iter().map(|key| (*key, escaped(key))).collect();
        let keys: Vec<_> = keys.into_iter().collect();
        // What another service generates in another namespace is read from OpenBao.
        let elsewhere = plane.services.iter().filter(|other| other.namespace != service.namespace);
        let origin = match elsewhere.flat_map(own_secrets).find(|generated| generated.name == secret) {
            Some(generated) => Origin::OpenBao { path: &generated.path },
            None => Origin::Given { owner: &service.name, secret },
        };
        let mut draft = external(&copy_name(service, secret), &origin, &keys, template);
        // These come and go with the spec, while pods that need them may still be running.
        draft.body["spec"]["target"]["creationPolicy"] = "Orphan".into();
        draft
    };
    // What is restored may be encrypted under a frozen secret, so a missing one must not be made anew.
    let own = |secret: &GeneratedSecret| {
        if secret.frozen && service.restore.is_some() { vec![reader(secret)] } else { generated(secret) }
    };
    own_secrets(service).flat_map(own).chain(copies.into_iter().map(copy)).collect()
}

/// The form of `key` that oslo.config reads back unchanged: it expands `$name` in the environment too.
pub fn for_oslo(service: &Service, key: &SecretKey) -> SecretKey {
    if key.verbatim {
        key.clone()
    } else if is_generated(service, key) {
        SecretKey::new(&key.secret, &escaped_key(&key.key))
    } else {
        SecretKey::new(&copy_name(service, &key.secret), &key.key)
    }
}

/// A random value that is written to OpenBao unless one is there, and a Secret that follows OpenBao.
pub fn generated(secret: &GeneratedSecret) -> Vec<Draft> {
    let mut drafts = seed(secret);
    drafts.push(reader(secret));
    drafts
}

/// The Secret alone.
pub fn reader(secret: &GeneratedSecret) -> Draft {
    let GeneratedSecret { name, key, path, .. } = secret;
    let escaped_key = escaped_key(key);
    let template = json!({key: format!("{{{{ {} }}}}", value(key)), escaped_key: escaped(key)});
    let mut reader = external(name, &Origin::OpenBao { path }, &[key], template);
    if secret.frozen {
        let spec = &mut reader.body["spec"];
        spec["refreshPolicy"] = "CreatedOnce".into();
        spec["target"]["creationPolicy"] = "Orphan".into();
        spec["target"]["immutable"] = true.into();
        reader = reader.kept();
    }
    reader
}

/// The generator, and the PushSecret that stores its value once.
pub fn seed(GeneratedSecret { name, key, path, length, .. }: &GeneratedSecret) -> Vec<Draft> {
    let generator = json!({"length": length, "symbols": 0, "noUpper": false, "allowRepeat": true});
    let push = json!({
        // Pushing again could only replace a value that OpenBao has lost with one that nothing accepts.
        "refreshInterval": "0s",
        "updatePolicy": "IfNotExists",
        "deletionPolicy": "None",
        "secretStoreRefs": [{"kind": "SecretStore", "name": STORE}],
        "selector": {"generatorRef": {"apiVersion": GENERATOR_API, "kind": "Password", "name": name}},
        "data": [{"match": {"secretKey": "password", "remoteRef": {"remoteKey": path, "property": key}}}],
    });
    vec![
        Draft::custom(GENERATOR_API, "Password", name, generator),
        Draft::custom("external-secrets.io/v1alpha1", "PushSecret", name, push),
    ]
}

/// The Secret `name`, whose entries are the Go templates in `template` over `keys` of `origin`.
pub fn external(name: &str, origin: &Origin, keys: &[&str], template: Value) -> Draft {
    let (store, source) = origin.parts();
    let data: Vec<_> =
        keys.iter().map(|key| json!({"secretKey": key, "remoteRef": {"key": source, "property": key}})).collect();
    let spec = json!({
        "refreshInterval": "5m",
        "secretStoreRef": {"kind": "SecretStore", "name": store},
        "data": data,
        "target": {"name": name, "template": {"data": template}},
    });
    Draft::custom(ESO_API, "ExternalSecret", name, spec)
}

fn own_secrets<'a>(service: &'a Service) -> impl Iterator<Item = &'a GeneratedSecret> {
    service.descriptor.secrets.iter().chain(service.accounts.iter().map(|account| &account.password))
}

fn is_generated(service: &Service, key: &SecretKey) -> bool {
    own_secrets(service).any(|secret| secret.name == key.secret && secret.key == key.key)
}

fn copy_name(service: &Service, secret: &str) -> String {
    digest::fit(&format!("{}-from-{secret}", service.name), 253)
}

fn escaped_key(key: &str) -> String {
    format!("{key}.oslo")
}

fn escaped(key: &str) -> String {
    format!("{{{{ {} | replace \"$\" \"$$\" }}}}", value(key))
}
