//! How secret values reach the pods without passing through git.

use std::collections::BTreeMap;

use super::builder::ObjectBuilder;
use super::pods::seed_keys;
use super::store;
use crate::compiler::resolve::{ConfigFile, Plane, STORE, SecretValue, Service};
use crate::kubernetes::digest;
use crate::kubernetes::labels::StringMap;
use crate::model::descriptor::{ConfigFormat, GeneratedSecret, SecretKey};
use crate::platform::external_secrets::{
    ExternalSecret, Password, PushData, PushSecret, PushSource, PushTarget, store_ref,
};
use crate::syntax::go_template;

/// Where an ExternalSecret takes its values from.
pub enum Origin<'a> {
    OpenBao {
        path: &'a str,
    },
    /// A Secret in the same namespace, which is read through the local store of `owner`.
    Secret {
        owner: &'a str,
        name: &'a str,
    },
}

impl Origin<'_> {
    /// The Secret `name`, whose entries are Go `templates` over these `keys` of the origin.
    pub fn external_secret(&self, name: &str, keys: &[&str], templates: StringMap) -> ExternalSecret {
        match self {
            Self::OpenBao { path } => ExternalSecret::new(name, STORE, path, keys, templates),
            Self::Secret { owner, name: source } => {
                ExternalSecret::new(name, &store::local_name(owner), source, keys, templates)
            }
        }
    }
}

/// The service's generated secrets, and its copies of the user's.
pub fn objects(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    let mut objects = Vec::new();
    for secret in own_secrets(service) {
        // Restored data may be encrypted under a frozen secret, so a restore must not generate a missing one.
        if !secret.frozen || (service.restore.is_none() && !seed_keys::is_needed(service)) {
            objects.extend(seed(secret));
        }
        objects.push(reader(secret));
    }
    objects.extend(copies(plane, service));
    objects
}

/// A Secret whose values the service's options need in another form, or from another place.
#[derive(Default)]
struct Copy<'a> {
    open_bao_path: Option<&'a str>,
    templates: StringMap,
}

fn copies(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    let mut copies = BTreeMap::<&str, Copy>::new();
    for option in service.config.files().flat_map(ConfigFile::secrets) {
        if is_copied(service, option.format, option.value) {
            let SecretKey { secret, key, .. } = &option.value.key;
            let open_bao_path = option.value.open_bao_path.as_deref();
            let copy = copies.entry(secret).or_insert(Copy { open_bao_path, ..Copy::default() });
            let template = if option.format == ConfigFormat::Oslo { escaped(key) } else { go_template::print(key) };
            copy.templates.insert(key.clone(), template);
        }
    }
    let external_secret = |(source, copy): (&str, Copy)| {
        // What another service generates in another namespace is read from OpenBao.
        let elsewhere = plane.services.iter().filter(|other| other.namespace != service.namespace);
        let generated = elsewhere.flat_map(own_secrets).find(|generated| generated.name == source);
        let origin = match copy.open_bao_path.or(generated.map(|generated| generated.path.as_str())) {
            Some(path) => Origin::OpenBao { path },
            None => Origin::Secret { owner: &service.name, name: source },
        };
        let keys: Vec<_> = copy.templates.keys().map(String::as_str).collect();
        // A copy leaves git with its option, while pods that need it may still be running.
        origin.external_secret(&copy_name(service, source), &keys, copy.templates.clone()).orphaning().into()
    };
    copies.into_iter().map(external_secret).collect()
}

/// Where a pod reads `secret`. oslo.config expands `$name` in variables too, so it gets a form with each `$` doubled.
pub fn key_for_pod(service: &Service, format: ConfigFormat, secret: &SecretValue) -> SecretKey {
    let key = &secret.key;
    if is_copied(service, format, secret) {
        SecretKey::new(&copy_name(service, &key.secret), &key.key)
    } else if format == ConfigFormat::Oslo && !key.verbatim {
        SecretKey::new(&key.secret, &escaped_key(&key.key))
    } else {
        key.clone()
    }
}

fn is_copied(service: &Service, format: ConfigFormat, secret: &SecretValue) -> bool {
    let needs_escaping = format == ConfigFormat::Oslo && !secret.key.verbatim;
    // A generated Secret has an escaped key already.
    let is_generated = own_secrets(service).any(|own| own.name == secret.key.secret && own.key == secret.key.key);
    secret.open_bao_path.is_some() || (needs_escaping && !is_generated)
}

/// The generator of a random value, and the PushSecret that writes it to OpenBao unless one is there.
pub fn seed(secret: &GeneratedSecret) -> [ObjectBuilder; 2] {
    let generator = Password { length: secret.length, symbols: 0, no_upper: false, allow_repeat: true };
    [ObjectBuilder::custom(&secret.name, generator), push(secret, PushSource::password_generator(&secret.name))]
}

/// The PushSecret that writes the entry `password` of `source` to OpenBao, unless OpenBao has a value.
pub fn push(GeneratedSecret { name, key, path, .. }: &GeneratedSecret, source: PushSource) -> ObjectBuilder {
    let push = PushSecret {
        // If OpenBao lost the value, a second push would replace it with one that nothing accepts.
        refresh_interval: "0s",
        update_policy: "IfNotExists",
        deletion_policy: "None",
        secret_store_refs: [store_ref(STORE)],
        selector: source,
        data: [PushData::Match { secret_key: "password", remote_ref: PushTarget { remote_key: path, property: key } }],
    };
    ObjectBuilder::custom(name, push)
}

/// The Secret that follows what OpenBao holds.
pub fn reader(secret: &GeneratedSecret) -> ObjectBuilder {
    let mut reader = external_secret(secret);
    if !secret.frozen {
        return reader.into();
    }
    reader.refresh_policy = Some("CreatedOnce");
    reader.target.immutable = Some(true);
    ObjectBuilder::from(reader.orphaning()).kept()
}

pub fn external_secret(GeneratedSecret { name, key, path, .. }: &GeneratedSecret) -> ExternalSecret {
    let templates = StringMap::from([(key.clone(), go_template::print(key)), (escaped_key(key), escaped(key))]);
    Origin::OpenBao { path }.external_secret(name, &[key], templates)
}

fn own_secrets<'a>(service: &'a Service) -> impl Iterator<Item = &'a GeneratedSecret> {
    service.descriptor.secrets.iter().chain(service.accounts.iter().map(|account| &account.password))
}

fn copy_name(service: &Service, secret: &str) -> String {
    digest::fit(&format!("{}-from-{secret}", service.name), 253)
}

fn escaped_key(key: &str) -> String {
    format!("{key}.oslo")
}

fn escaped(key: &str) -> String {
    format!("{{{{ {} | replace \"$\" \"$$\" }}}}", go_template::value(key))
}
