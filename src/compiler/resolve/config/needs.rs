//! Adds the server or the login that a user's option needs in order to work.

use serde_json::{Value, json};

use super::extra::{self, ExtraOption};
use super::file::ConfigFile;
use crate::compiler::resolve::derived;
use crate::compiler::resolve::outline::Outline;
use crate::compiler::resolve::service::Context;
use crate::model::descriptor::option_lists::section_name;
use crate::model::descriptor::{ConfigFormat, Descriptor};
use crate::syntax::diagnostic::{Code, Report};

const NOTIFICATIONS: &str = "oslo_messaging_notifications";

/// Records in `descriptor` which servers the service now uses, and returns the additional options by section. The
/// result leaves out every option that the user has set.
pub fn supporting_options<'a>(
    context: &Context,
    service: &Outline,
    descriptor: &mut Descriptor,
    files: impl Iterator<Item = &'a ConfigFile> + Clone,
    extra: &[ExtraOption],
    report: &mut Report,
) -> Value {
    let is_any_set = |section: &str, options: &[&str]| {
        let mut described = files.clone().flat_map(|file| file.settings(ConfigFormat::Oslo));
        options.iter().any(|option| extra::find(extra, section, option).is_some())
            || described.any(|(name, option, _)| section_name(name) == section && options.contains(&option))
    };
    let find_with_value = |section: &str, option: &str, values: &[&str]| {
        let is_wanted = |item: &str| values.contains(&item.to_lowercase().as_str());
        extra::find(extra, section, option).filter(|option| option.value.items().any(is_wanted))
    };
    let mut options = json!({});

    if let Some(driver) = find_with_value(NOTIFICATIONS, "driver", &["messaging", "messagingv2", "routing"])
        && !descriptor.messaging
        && !is_any_set(NOTIFICATIONS, &["transport_url"])
        && !is_any_set("DEFAULT", &["transport_url"])
    {
        descriptor.messaging = context.broker.is_some();
        if context.broker.is_none() {
            let help = "add `messaging: {}` under `spec.infrastructure`, or set `transport_url` in this section";
            report.add(Code::MissingField, driver.place.clone(), "notifications need a message broker", help);
        }
    }

    if find_with_value("cache", "enabled", &["true", "yes", "on", "1"]).is_some()
        && !is_any_set("cache", &["memcache_servers", "backend_argument"])
        && (!is_any_set("cache", &["backend"]) || find_with_value("cache", "backend", MEMCACHED_BACKENDS).is_some())
    {
        descriptor.cache = true;
        options["cache"] = derived::cache_options(&service.cache);
    }

    let leader = context.leader_of(service).filter(|leader| leader.folder.has("account"));
    let account = if descriptor.account.is_some() { Some(service) } else { leader };
    if let (Some(account), Some(identity)) = (account, context.identity) {
        for section in extra.iter().map(|option| &option.name.section) {
            if find_with_value(section, "auth_type", &["password", "v3password"]).is_some()
                && !is_any_set(section, &["auth_url", "username", "user_name", "user_id", "password", "auth_section"])
                && section != "keystone_authtoken"
            {
                options[section] = derived::login(context.spec, account, identity);
                if is_any_set(section, &["system_scope", "project_id", "domain_id", "domain_name", "trust_id"]) {
                    options[section]["project_name"] = Value::Null;
                    options[section]["project_domain_name"] = Value::Null;
                }
            }
        }
    }

    for option in extra {
        if let Some(section) = options.get_mut(&option.name.section) {
            section[&option.name.option] = Value::Null;
        }
    }
    options
}

const MEMCACHED_BACKENDS: &[&str] =
    &["oslo_cache.memcache_pool", "dogpile.cache.memcached", "dogpile.cache.pymemcache"];

/// Removes the default that turns notifications off, if the user sets a driver. The user is meant to change that
/// default, so doing so does not count as replacing a value that forgec computes.
pub fn drop_replaced_defaults(derived: &mut Value, extra: &[ExtraOption]) {
    if extra::find(extra, NOTIFICATIONS, "driver").is_some() {
        derived[NOTIFICATIONS] = Value::Null;
    }
}
