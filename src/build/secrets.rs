//! How secret values get to the pods without passing through git.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::draft::Draft;
use super::store;
use crate::descriptor::{ConfigFormat, GeneratedSecret, SecretKey};
use crate::digest;
use crate::go_template::value;
use crate::resolve::{ConfigFile, Plane, STORE, SecretOption, SecretValue, Service};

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
    // By the Secret that is copied: its path if it is in OpenBao, and the template of each key.
    let mut copies = BTreeMap::<_, (_, BTreeMap<_, _>)>::new();
    let options = service.config.files().flat_map(ConfigFile::secrets);
    for SecretOption { format, value: secret, .. } in
        options.filter(|option| is_copied(service, option.format, option.value))
    {
        let key = secret.key.key.as_str();
        let template = if format == ConfigFormat::Oslo { escaped(key) } else { unchanged(key) };
        let (_, templates) =
            copies.entry(secret.key.secret.as_str()).or_insert((secret.open_bao_path.as_deref(), BTreeMap::new()));
        templates.insert(key, template);
    }
    let copy = |(secret, (path, templates)): (&str, (Option<&str>, BTreeMap<&str, String>))| {
        let keys: Vec<_> = templates.keys().copied().collect();
        // What another service generates in another namespace is read from OpenBao.
        let elsewhere = plane.services.iter().filter(|other| other.namespace != service.namespace);
        let generated = elsewhere.flat_map(own_secrets).find(|generated| generated.name == secret);
        let origin = match path.or(generated.map(|generated| generated.path.as_str())) {
            Some(path) => Origin::OpenBao { path },
            None => Origin::Given { owner: &service.name, secret },
        };
        let mut draft = external(&copy_name(service, secret), &origin, &keys, json!(templates));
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

/// Where a pod reads `secret`. oslo.config expands `$name` in the environment too, so it gets a form with `$` doubled.
pub fn for_pod(service: &Service, format: ConfigFormat, secret: &SecretValue) -> SecretKey {
    let key = &secret.key;
    if is_copied(service, format, secret) {
        SecretKey::new(&copy_name(service, &key.secret), &key.key)
    } else if format == ConfigFormat::Oslo && !key.verbatim {
        SecretKey::new(&key.secret, &escaped_key(&key.key))
    } else {
        key.clone()
    }
}

/// Whether the pod needs a Secret that is made for this option alone.
fn is_copied(service: &Service, format: ConfigFormat, secret: &SecretValue) -> bool {
    let needs_escaping = format == ConfigFormat::Oslo && !secret.key.verbatim;
    secret.open_bao_path.is_some() || needs_escaping && !is_generated(service, &secret.key)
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
    let template = json!({key: unchanged(key), escaped_key: escaped(key)});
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

fn unchanged(key: &str) -> String {
    format!("{{{{ {} }}}}", value(key))
}

fn escaped(key: &str) -> String {
    format!("{{{{ {} | replace \"$\" \"$$\" }}}}", value(key))
}
