//! What `extraConfig` becomes in each workload, and `forgec config`.

use serde_json::json;

use crate::support::{NODES, Project, SETTINGS, items, pod_template, text};

const POOL: &str = "nova-compute-general";

fn with(service: &str, options: &str) -> Project {
    let project = if service == "keystone" { Project::small() } else { Project::full() };
    project.spec(&format!("services: {{{service}: {{extraConfig: {{{options}}}}}}}"));
    project
}

/// The lines that `forgec config` prints for `option`, with single spaces.
fn lines(project: &Project, target: &[&str], option: &str) -> Vec<String> {
    let run = project.run(&[&["config", "test"], target].concat()).exits(0);
    let lines = run.stdout.lines().filter(|line| line.starts_with(&format!("{option} = ")));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn values(project: &Project, target: &[&str], option: &str) -> Vec<String> {
    let value = |line: String| line[option.len() + 3..line.rfind(" # ").unwrap()].to_owned();
    lines(project, target, option).into_iter().map(value).collect()
}

#[test]
fn the_users_value_wins_over_a_workloads_own_file_and_its_variables() {
    let project = with("cinder", "filer: {volume_backend_name: gold}, DEFAULT: {host: mine}");
    assert_eq!(values(&project, &["cinder", "volume-filer"], "volume_backend_name"), ["gold"]);
    assert_eq!(values(&project, &["cinder", "scheduler"], "host"), ["mine"]);
    let output = project.render();
    assert!(output.run.warns("overridden-option"));
    assert!(!output.get("Deployment", "cloud-cinder-scheduler").to_string().contains("OS_DEFAULT__HOST"));
}

#[test]
fn it_wins_under_an_old_name_and_as_a_default_for_backends() {
    let project = with("neutron", "ml2: {tenant_network_types: vlan}");
    assert_eq!(values(&project, &["neutron"], "project_network_types"), [""; 0]);
    let project = with("cinder", "backend_defaults: {nfs_snapshot_support: true}");
    assert_eq!(values(&project, &["cinder", "volume-filer"], "nfs_snapshot_support"), ["true"]);
}

#[test]
fn what_cannot_win_is_refused() {
    with("nova", "conductor: {workers: 8}").refused(&["protected-option"]).says("under `spec.sizing`");
    with("cinder", "DEFAULT: {enabled_backends: filer}").refused(&["protected-option"]);
    with("keystone", "token: {expiration: 1}, TOKEN: {expiration: 2}").refused(&["conflict"]).says("the same option");
    with("keystone", "token: {revocation_cache_time: 1}, revoke: {cache_time: 2}").refused(&["conflict"]);
}

#[test]
fn global_options_and_novas_reach_the_pool_whose_own_win() {
    let project = with("nova", "DEFAULT: {cpu_allocation_ratio: 2, ram_allocation_ratio: 2}");
    project.spec("globalExtraConfig: {DEFAULT: {debug: true}}");
    let own = "  extraConfig: {DEFAULT: {ram_allocation_ratio: 1}}\n  novaRef:";
    project.write(NODES, project.read(NODES).replace("  novaRef:", own));
    for (option, value) in [("debug", "true"), ("cpu_allocation_ratio", "2"), ("ram_allocation_ratio", "1")] {
        assert_eq!(values(&project, &[POOL], option), [value]);
    }
    let agent = project.render().files.into_iter().find(|(path, _)| path.contains("metadata-agent-config")).unwrap();
    assert!(agent.1.contains("debug = true"));
}

#[test]
fn what_only_the_control_plane_reads_leaves_the_nodes_alone() {
    let options =
        "filter_scheduler: {host_subset_size: 3}, database: {slave_connection: {secretKeyRef: {name: a, key: b}}}";
    let changed = with("nova", options).render().changed(&Project::full().render());
    let is_pools_manifest = |path: &String| path.starts_with(POOL) && !path.ends_with("/kustomization.yaml");
    assert!(!changed.is_empty() && !changed.iter().any(is_pools_manifest), "{changed:?}");
    let run = with("nova", "DEFAULT: {my_ip: 192.0.2.1}").render().run;
    run.says(&format!("`my_ip` does not reach {POOL}"));
}

#[test]
fn a_list_is_written_in_the_form_that_its_option_reads() {
    let project = with(
        "nova",
        r#"pci: {alias: ['{"name": "a", "vendor_id": "1"}', '{"name": "b"}']}, libvirt: {cpu_model_extra_flags: [a, b]}"#,
    );
    assert_eq!(values(&project, &["nova"], "alias"), [r#"{"name": "a", "vendor_id": "1"}"#, r#"{"name": "b"}"#]);
    assert_eq!(values(&project, &[POOL], "cpu_model_extra_flags"), ["a,b"]);
    let project = with("glance", "DEFAULT: {enabled_import_methods: [web-download]}");
    assert_eq!(values(&project, &["glance"], "enabled_import_methods"), ["[web-download]"]);
    let project = with("keystone", "acme: {line: {repeated: [a, b]}}");
    assert_eq!(values(project.settings("uncheckedOptions: [acme/line]"), &["keystone"], "line"), ["a", "b"]);
}

#[test]
fn a_list_that_would_be_misread_is_refused() {
    for (options, words) in [
        ("token: {expiration: [1, 2]}", "takes one value"),
        ("auth: {methods: ['password,token']}", "is split at commas"),
        ("auth: {methods: '[password]'}", "without brackets"),
        ("auth: {methods: {repeated: [password]}}", "only the last"),
        ("DEFAULT: {notification_opt_out: []}", "an empty list"),
        ("DEFAULT: {notification_opt_out: 'a.b,c.d'}", "a line of its own"),
        ("security_compliance: {report_invalid_password_hash: [evnt]}", "did you mean `event`?"),
    ] {
        with("keystone", options).refused(&["invalid-option"]).says(words);
    }
    with("keystone", "acme: {line: [a]}").settings("uncheckedOptions: [acme/line]").refused(&["invalid-option"]);
    with("glance", "DEFAULT: {enabled_import_methods: 'a,b'}").refused(&["invalid-option"]).says("between `[` and `]`");
    with("keystone", "cache: {memcache_servers: '[::1]'}").render();
}

#[test]
fn a_secret_comes_from_a_secret_or_from_openbao_and_never_from_git() {
    let run = with("keystone", "ldap: {password: hunter2}").refused(&["secret-option"]);
    assert!(!run.says("secretKeyRef").stderr.contains("hunter2"));

    let options =
        "ldap: {password: {secretKeyRef: {name: ldap, key: bind}}, user: {openBaoRef: {path: corp/ldap, key: dn}}}";
    let project = with("keystone", options);
    let output = project.render();
    for holder in [output.get("Deployment", "cloud-keystone"), output.get("Job", "cloud-keystone-db-sync")] {
        assert!(holder.to_string().contains("OS_LDAP__PASSWORD") && holder.to_string().contains("OS_LDAP__USER"));
    }
    assert!(output.files["README.md"].contains("`corp/ldap`") && output.files["README.md"].contains("ldap"));
    assert!(output.files.iter().any(|(path, text)| path.ends_with(".hcl") && text.contains("kv-v2/data/corp/ldap")));
    assert_eq!(values(&project, &["keystone"], "password"), ["(from the Secret cloud-keystone-from-ldap, key bind)"]);
    with("keystone", "ldap: {password: {secretKeyRef: {name: ldap}}}").refused(&["missing-field"]);
}

#[test]
fn notifications_the_cache_and_a_login_get_what_they_need() {
    let project = with("keystone", "oslo_messaging_notifications: {driver: messagingv2}");
    project.refused(&["missing-field"]).says("need a message broker");
    let output = project.spec("infrastructure: {messaging: {}}").render();
    assert!(output.container("keystone").to_string().contains("OS_DEFAULT__TRANSPORT_URL"));
    assert_eq!(output.run.codes("warning"), [""; 0]);
    assert!(
        !with("keystone", "oslo_messaging_notifications: {driver: log}").render().config("keystone").contains("rabbit")
    );

    let output =
        with("neutron", "cache: {enabled: true}, designate: {auth_type: password, url: 'http://dns.test'}").render();
    assert!(output.option("neutron", "cache", "memcache_servers").unwrap().contains("127.0.0.1:15200"));
    assert!(output.get("Deployment", "cloud-neutron-periodic-workers").to_string().contains("127.0.0.1:15200"));
    assert_eq!(output.option("neutron", "designate", "username").unwrap(), "neutron");
}

#[test]
fn a_dictionary_of_horizon_keeps_its_other_keys_unless_it_is_replaced() {
    let setting =
        |name: &str, value: &str| values(&with("horizon", &format!("{name}: {value}")), &["horizon"], name).concat();
    assert!(setting("HORIZON_CONFIG", "{help_url: a}").starts_with("{**(getattr(_defaults, \"HORIZON_CONFIG\""));
    assert_eq!(setting("SECURITY_GROUP_RULES", "{$patch: replace, a: 1}"), "{\"a\": 1}");
    let logging = setting("LOGGING", "{root: {level: DEBUG}}");
    assert!(logging.contains("\"level\": \"DEBUG\"") && logging.contains("\"version\": 1"), "{logging}");
    assert_eq!(setting("CACHES", "{default: {BACKEND: other}}"), "{\"default\": {\"BACKEND\": \"other\"}}");
    assert_eq!(setting("EMAIL_HOST_PASSWORD", "{secretKeyRef: {name: mail, key: a}}"), "(from the Secret mail, key a)");
    with("horizon", "EMAIL_HOST_PASSWORD: hunter2").refused(&["secret-option"]);
    with("horizon", "DATABASES: {default: {PASSWORD: hunter2}}").refused(&["secret-option"]);
    with("horizon", "CACHES: {default: {LOCATION: 'redis://:hunter2@a'}}").refused(&["secret-option"]);
    let output = with("horizon", "DATABASES: {default: {PASSWORD: {secretKeyRef: {name: db, key: a}}}}").render();
    let variable = items(&output.container("horizon")["env"])
        .iter()
        .find(|variable| variable["valueFrom"]["secretKeyRef"]["name"] == "db");
    assert!(output.config("horizon").contains(&format!("\"PASSWORD\": os.environ[{}]", variable.unwrap()["name"])));
}

#[test]
fn config_names_the_origin_of_each_value_and_masks_secrets() {
    let project = Project::with_plane(
        &crate::support::SMALL.replace("{}", "\n        token: {expiration: 7200, caching: false}"),
    );
    let env =
        json!([{"name": "OS_TOKEN__CACHING", "value": "true"}, {"name": "OS_LDAP__PASSWORD", "value": "hunter2"}]);
    let patch = json!({"spec": {"template": {"spec": {"containers": [{"name": "keystone", "env": env}]}}}});
    project.edit(
        SETTINGS,
        &json!({"spec": {"patches": [{"target": {"kind": "Deployment"}, "patch": patch.to_string()}]}}),
    );
    for (option, line) in [
        ("expiration", "7200 # environments/test/controlplane.yaml:10"),
        ("provider", "fernet # derived"),
        ("caching", "true # a patch"),
        ("password", "(hidden) # a patch"),
        ("connection", "(from the Secret cloud-keystone-db-connection, key connection-tls-from-file) # derived"),
    ] {
        assert_eq!(lines(&project, &["keystone", "api"], option), [format!("{option} = {line}")]);
    }
    project.render().run.says("a patch overrules this in cloud-keystone");
    project.run(&["config", "test", "keyston"]).exits(2).says("did you mean `keystone`?");
    project.run(&["config", "test", "keystone", "apj"]).exits(2).says("did you mean `api`?");
}

#[test]
fn the_lines_of_a_secret_for_a_repeated_option_never_reach_the_programs_environment() {
    let output = with("keystone", "cache: {backend_argument: {secretKeyRef: {name: redis, key: arguments}}}").render();
    let pod = &pod_template(output.get("Deployment", "cloud-keystone"))["spec"];
    let names = |container: &serde_json::Value| {
        items(&container["env"]).iter().map(|variable| text(&variable["name"])).collect::<String>()
    };
    assert!(names(&pod["initContainers"][0]).contains("BACKEND_ARGUMENT"));
    assert!(!names(&pod["containers"][0]).contains("BACKEND_ARGUMENT"));
}

#[test]
fn an_option_reaches_the_section_that_the_package_reads_it_from() {
    let option = |service, options, section, name| with(service, options).render().option(service, section, name);
    assert_eq!(
        option("cinder", "DEFAULT: {reserved_percentage: 9}", "backend_defaults", "reserved_percentage").unwrap(),
        "9"
    );
    assert_eq!(option("cinder", "DEFAULT: {quota_volumes: 9}", "backend_defaults", "quota_volumes"), None);
    assert_eq!(
        option("glance", "glance_store: {s3_store_thread_pools: 3}", "backend_defaults", "s3_store_thread_pools")
            .unwrap(),
        "3"
    );
    assert_eq!(
        option("placement", "database: {max_pool_size: 9}", "placement_database", "max_pool_size").unwrap(),
        "9"
    );
    with("cinder", "filer: {quota_volumes: 3}").render().run.says("not among the options of `backend_defaults`");
}

#[test]
fn a_value_that_would_stop_the_service_is_refused() {
    for (service, options, code) in [
        ("keystone", "ldap: {user_filter: '(cn=a$b)'}", "invalid-option"),
        ("keystone", "DEFAULT: {log_dir: /var/log/keystone}", "invalid-option"),
        ("glance", "paste_deploy: {flavor: caching}", "protected-option"),
        ("barbican", "secretstore: {enabled_secretstore_plugins: [store_crypto]}", "protected-option"),
        ("horizon", "ALLOWED_HOSTS: [a.test]", "service-rule"),
        ("horizon", "DEBUG: 'False'", "invalid-option"),
        ("horizon", "SESSION_TIMEOUT: '3600'", "invalid-option"),
    ] {
        with(service, options).refused(&[code]);
    }
    let project = with("keystone", "ldap: {user_filter: '(cn=a$$b)'}, DEFAULT: {log_dir: /logs}");
    project.spec("services: {keystone: {extraMounts: [{path: /logs, volume: {emptyDir: {}}}]}}").render();
    assert!(!with("keystone", "ldap: {pasword: hunter2}").refused(&["unknown-option"]).stderr.contains("hunter2"));
}
