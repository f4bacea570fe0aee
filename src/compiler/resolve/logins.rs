//! The logins of a service: its Keystone users, and the Secrets with its database URLs.

use super::outline::Outline;
use super::{Service, derived};
use crate::model::descriptor::{DatabaseSchema, Descriptor, GeneratedSecret, RoleScope, SecretKey};

/// Extra connections in each login's limit, for the Jobs, the release guard and an administrator's SQL client.
const SPARE_CONNECTIONS: u64 = 10;
/// The name suffix of the Secret that holds a leased database URL.
const LEASED: &str = "-leased";
/// The suffix of the Secret key whose database URL names a password file instead of containing the password.
pub const FROM_FILE: &str = "-from-file";

/// A Keystone user.
pub struct Account {
    /// The name of the account's Kubernetes objects.
    pub name: String,
    pub user: String,
    pub home: RoleScope,
    pub roles: Vec<String>,
    pub password: GeneratedSecret,
}

pub fn accounts(service: &Outline, identity: &Outline, descriptor: &Descriptor) -> Vec<Account> {
    let account = |name: String, user: &str, home: RoleScope, roles: &[String]| {
        let path = format!("openstack/{}/{}/{name}/service-accounts/credentials", identity.key, service.namespace);
        let password = GeneratedSecret::password(format!("{name}-credentials"), path);
        Account { name, user: user.to_owned(), home, roles: roles.to_vec(), password }
    };
    let mut accounts = Vec::new();
    if let Some(own) = &descriptor.account {
        accounts.push(account(
            service.name.clone(),
            &service.user(),
            RoleScope::Project(service.project()),
            &own.roles,
        ));
    }
    for (suffix, other) in &descriptor.other_accounts {
        accounts.push(account(format!("{}-{suffix}", service.name), &other.user, other.home.clone(), &other.roles));
    }
    accounts
}

impl Service<'_> {
    pub fn has_leased_logins(&self) -> bool {
        self.backing.database.as_ref().is_some_and(|database| database.lease.is_some())
    }

    /// Whether the server refuses the service's logins without TLS. A database's own `tls` block has a mode for that.
    pub fn requires_database_tls(&self) -> bool {
        self.encryption.is_required() && self.database_tls().is_some_and(|tls| tls.certificate.is_none())
    }

    /// The Secret key from which the service reads the URL of `schema`.
    pub fn database_url_key(&self, schema: &DatabaseSchema) -> SecretKey {
        derived::connection_key(&self.name, schema, self.database_tls())
    }

    /// Whether `secret` holds the URL of one of the service's databases.
    pub fn is_database_url(&self, secret: &str) -> bool {
        let secret = secret.strip_suffix(LEASED).unwrap_or(secret);
        self.descriptor.databases.iter().any(|schema| self.database_url_key(schema).secret == secret)
    }

    /// The Secret key that a workload reads instead of `key`. A workload's database login is either leased, or has its
    /// password in a file. Other keys are returned unchanged.
    ///
    /// Jobs keep the static login, because a trigger stops working when the user who defined it is dropped.
    pub fn key_for_workloads(&self, key: &SecretKey) -> SecretKey {
        if !self.is_database_url(&key.secret) {
            key.clone()
        } else if self.has_leased_logins() {
            SecretKey { secret: format!("{}{LEASED}", key.secret), ..key.clone() }
        } else {
            SecretKey { key: format!("{}{FROM_FILE}", key.key), ..key.clone() }
        }
    }

    /// Whether `key` is the service's login to one of its databases, to the broker or to Keystone.
    pub fn is_own_login(&self, key: &SecretKey) -> bool {
        self.is_database_url(&key.secret)
            || self.backing.broker.as_ref().is_some_and(|broker| broker.url_key(&self.name) == *key)
            || self.accounts.iter().any(|account| account.password.name == key.secret)
    }

    /// The most connections that one login can need. This allows two for each thread, and one extra pod in a rollout.
    pub fn max_database_connections(&self) -> u64 {
        let mut total = SPARE_CONNECTIONS;
        for (key, workload) in &self.descriptor.workloads {
            let size = &self.sizing.workloads[key].size;
            let processes = (u64::from(size.scale.max_replicas().unsigned_abs()) + 1) * u64::from(size.processes);
            let per_process = 2 * u64::from(size.threads) + u64::from(workload.extra_connections);
            total = total.saturating_add(processes.saturating_mul(per_process));
        }
        total
    }
}
