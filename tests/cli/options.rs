//! `extraConfig` against the option catalogs.

use serde_json::{Value, json};

use crate::own_service::{LEDGER, with_ledger};
use crate::support::{NODES, Project, Run, repository_file};

fn keystone(options: &str) -> Project {
    let project = Project::small();
    project.spec(&format!("services: {{keystone: {{extraConfig: {{{options}}}}}}}"));
    project
}

fn check(project: &Project) -> Run {
    project.run(&["check"])
}

#[test]
fn an_unknown_option_is_refused_with_the_likeliest_fix() {
    for (options, help) in [
        ("token: {providr: fernet}", "did you mean `provider`?"),
        ("token: {allow-expired-window: '1'}", "did you mean `allow_expired_window`?"),
        ("token: {Expiration: '1'}", "did you mean `expiration`?"),
        ("oslo-middleware: {enable_proxy_header_parsing: 'true'}", "did you mean `enable_proxy_headers_parsing`?"),
        ("tokn: {provider: fernet}", "did you mean `token`?"),
        ("DEFAULT: {lockout_duration: '1'}", "belongs in the section `security_compliance`"),
        ("acme: {colour: red}", "add `acme/colour` to `spec.uncheckedOptions`"),
    ] {
        keystone(options).refused(&["unknown-option"]).says(help);
    }
}

#[test]
fn a_value_that_the_service_cannot_read_is_refused() {
    for (options, words) in [
        ("token: {expiration: soon}", "takes a whole number"),
        ("token: {expiration: 1h}", "takes a whole number"),
        ("token: {expiration: '1.5'}", "takes a whole number"),
        ("token: {expiration: '-1'}", "takes at least 0"),
        ("identity: {max_password_length: '5000'}", "takes at most 4096"),
        ("DEFAULT: {debug: ture}", "takes a boolean"),
        ("DEFAULT: {debug: ''}", "takes a boolean"),
        ("cache: {socket_timeout: short}", "takes a number"),
        ("identity: {password_hash_algorithm: bcript}", "did you mean `bcrypt`?"),
    ] {
        keystone(options).refused(&["invalid-option"]).says(words);
    }
}

#[test]
fn every_spelling_that_oslo_config_reads_is_accepted() {
    let options = "TOKEN: {expiration: '7_200', caching: 'Off', cache_time: ''}, default: {debug: '1'}, \
                   identity: {max_password_length: $max_param_size}, oslo_messaging_rabbit: {kombu_reconnect_delay: '1e-1'}";
    check(&keystone(options)).exits(0).says("No problems");
}

#[test]
fn a_deprecated_option_draws_a_warning() {
    check(&keystone("token: {revocation_cache_time: '1'}")).exits(0).says("use `[revoke] cache_time`");
    assert_eq!(check(&keystone("token: {cache_on_issue: 'true'}")).exits(0).codes("warning"), ["deprecated-option"]);
}

#[test]
fn a_global_option_must_exist_in_every_service() {
    let project = Project::small();
    project.spec("globalExtraConfig: {token: {expiration: '60'}}").render();
    let run = project.spec("services: {placement: {}}").refused(&["unknown-option"]);
    run.says("placement 2026.1 has no section `token`").says("spec.globalExtraConfig[token][expiration]");
}

#[test]
fn an_option_is_judged_by_the_release_that_the_service_runs() {
    let sections = |release| {
        let catalog = repository_file(&format!("services/keystone/catalogs/{release}.json"));
        serde_json::from_str::<Value>(&catalog).unwrap()["sections"].take()
    };
    let (old, new) = (sections("2026.1"), sections("2026.2"));
    let added = new["DEFAULT"].as_object().unwrap().iter().chain(new["cache"].as_object().unwrap());
    let (name, _) =
        added.into_iter().find(|(name, option)| **option == json!({}) && !old.to_string().contains(*name)).unwrap();
    let section = if new["DEFAULT"].get(name).is_some() { "DEFAULT" } else { "cache" };
    let project = keystone(&format!("{section}: {{{name}: x}}"));
    project.refused(&["unknown-option"]);
    check(project.release("2026.2")).exits(0);
    project.spec("services: {keystone: {image: {repository: k, tag: 2026.1-p1}}}").refused(&["unknown-option"]);
}

#[test]
fn where_no_catalog_fits_that_is_said() {
    let project = keystone("token: {providr: fernet}");
    assert!(check(project.release("2027.1")).exits(0).warns("unchecked-options"));
    project.release("2026.1").spec("services: {keystone: {image: {repository: k, tag: latest}}}");
    check(&project).exits(0).says("its image names no release");
}

#[test]
fn a_plugins_options_can_be_exempted_and_an_idle_exemption_is_pointed_out() {
    let project = keystone("acme: {colour: red, size: '2'}, token: {acme: 'on'}");
    project.settings("uncheckedOptions: ['acme/*']").refused(&["unknown-option"]);
    check(project.settings("uncheckedOptions: ['acme/*', token/acme]")).exits(0).says("No problems");
    assert!(check(project.settings("uncheckedOptions: ['acme/*', token/acme, a/b]")).warns("no-effect"));
}

#[test]
fn sections_that_are_named_at_run_time_are_known() {
    let project = Project::full();
    let with = |option: &str| {
        project.spec(&format!(
            "services: {{glance: {{extraConfig: {{cloud-glance-main: {{{option}: '10'}}}}}}, \
             cinder: {{extraConfig: {{filer: {{reserved_percentage: '5'}}, service_user: {{user_domain_id: default}}}}}}, \
             barbican: {{extraConfig: {{'secretstore:hsm': {{crypto_plugin: p11_crypto}}}}}}}}"
        ))
    };
    check(with("s3_store_thread_pools")).exits(0);
    with("s3_store_thread_pool").spec("services: {glance: {extraConfig: {main: {s3_store_host: h}}}}");
    check(&project).exits(1).says("did you mean `s3_store_thread_pools`?").says("did you mean `cloud-glance-main`?");
}

#[test]
fn options_that_are_registered_at_run_time_pass() {
    let project = Project::full();
    project.spec(
        "services:
           keystone: {extraConfig: {auth: {methods: [password, token, oidc], oidc: mapped}, oidc: {remote_id_attribute: A}}}
           glance: {extraConfig: {cloud-glance-main: {store_description: Main}}}
           neutron: {extraConfig: {quotas: {quota_rbac_policy: 50}, ironic: {valid_interfaces: internal, auth_section: own},
                                   own: {auth_type: v3applicationcredential, application_credential_id: a}}}
           nova: {extraConfig: {oslo_limit: {auth_type: password}, neutron_physnet_public: {numa_nodes: '0'}}}",
    );
    let codes = check(&project).exits(0).codes("warning").join(" ");
    assert!(!codes.contains("option"), "{codes}");
    keystone("auth: {oidc: mapped}").refused(&["unknown-option"]);
    project
        .spec("services: {nova: {extraConfig: {neutron_physnet_public: {numa_node: '0'}}}}")
        .refused(&["unknown-option"]);
}

#[test]
fn only_what_no_module_declares_is_called_unread() {
    assert!(
        check(&keystone("ext_oauth2_auth: {introspect_endpoint: 'https://a.test'}"))
            .exits(0)
            .warns("unchecked-options")
    );
    keystone("acme: {colour: red}").refused(&["unknown-option"]).says("nothing in keystone==29.0.0 declares it");
    keystone("elsewhere: {driver: sql}").refused(&["unknown-option"]).says("other sections have it");
}

#[test]
fn a_service_with_a_document_of_its_own_has_the_options_of_the_one_it_follows() {
    let project = Project::full();
    let nodes = project.read(NODES).replace("  novaRef:", "  extraConfig: {libvirt: {swtpm_enabld: true}}\n  novaRef:");
    project.write(NODES, nodes).refused(&["unknown-option"]).says("did you mean `swtpm_enabled`?");
}

#[test]
fn a_service_of_ones_own_can_bring_a_catalog() {
    let (project, path) = (with_ledger(LEDGER), "services/ledger/catalogs/2026.1.json");
    project.spec("services: {ledger: {extraConfig: {counting: {step: two, unit: mile}}}}");
    assert!(check(&project).exits(0).warns("unchecked-options"));
    let catalog = json!({"package": "ledger==1.0.0", "sections": {"counting": {"step": {"type": "integer"}}}});
    project.write(path, catalog.to_string()).refused(&["invalid-option"]);
    project.write(path, "{").refused(&["descriptor"]).says(path);
    // A catalog is read only when it is needed.
    check(project.spec("services: {ledger: {extraConfig: null}}")).exits(0);
    project.write("services/ledger/catalogs/latest.json", "{}").refused(&["descriptor"]).says("latest.json");
}

#[test]
fn fernet_keys_must_outlast_the_tokens_that_they_sign() {
    for (setting, needed) in [
        ("", 3),
        ("rotationInterval: 24h,", 5),
        ("rotationInterval: 24h, extraConfig: {token: {expiration: '86400', allow_expired_window: '0'}},", 3),
        ("extraConfig: {token: {expiration: '604800'}},", 4),
    ] {
        let with = |fernet: String| {
            let project = Project::small();
            project.spec(&format!("services: {{keystone: {{{setting} fernet: {{{fernet}}}}}}}"));
            project
        };
        let default = with(String::new()).render().option("keystone", "fernet_tokens", "max_active_keys").unwrap();
        assert_eq!(default, (needed + 1).to_string());
        check(&with(format!("maxActiveKeys: {needed}"))).exits(0);
        check(&with(format!("maxActiveKeys: {}", needed - 1))).exits(1).says("keystone.fernet.maxActiveKeys");
    }
    let hourly = "services: {keystone: {fernet: {rotationSchedule: '0 * * * *', maxActiveKeys: 50}}}";
    Project::small().spec(hourly).refused(&["service-rule"]).says("fewer than 51");
    keystone("fernet_tokens: {max_active_keys: '2'}").refused(&["service-rule"]).says("[max_active_keys]");
}

#[test]
fn the_fernet_check_reads_an_option_however_oslo_config_would() {
    for (keys, extra) in [
        ("null", "FERNET_TOKENS: {max_active_keys: 2}"),
        ("4", "TOKEN: {expiration: 2000000}"),
        ("4", "token: {expiration: '2_000_000'}"),
        ("4", "token: {expiration: 99999999999}"),
    ] {
        let project = Project::small();
        project
            .spec(&format!("services: {{keystone: {{fernet: {{maxActiveKeys: {keys}}}, extraConfig: {{{extra}}}}}}}"));
        project.refused(&["service-rule"]).says("Fernet keys");
    }
}
