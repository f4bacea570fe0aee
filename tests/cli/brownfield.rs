//! A database or cache that exists already.

use serde_json::json;

use crate::own_service::{LEDGER, with_ledger};
use crate::support::{BACKUP, Output, Project, text};

const DATABASE: &str = "infrastructure: {database: {host: db.test, port: 3307, secretRef: {name: db-login}}}";

#[test]
fn an_existing_database_is_used_and_nothing_of_it_is_managed() {
    let output = Project::core().spec(DATABASE).render();
    assert!(!output.objects.values().any(|object| text(&object["apiVersion"]).starts_with("k8s.mariadb.com/")));
    let connection = &output.get("ExternalSecret", "cloud-glance-db-connection")["spec"];
    assert!(text(&connection["target"]["template"]["data"]["connection"]).contains("@db.test:3307/glance?"));
    assert_eq!(connection["data"][0]["remoteRef"]["key"], "db-login");
    assert!(output.has("StatefulSet"));
}

#[test]
fn with_an_existing_database_the_readme_asks_for_its_login_and_the_administrators_password() {
    let output = Project::small().spec(DATABASE).render();
    assert!(output.files["README.md"].contains("| `db-login` | `password`, `username` |"));
    assert!(output.files["README.md"].contains("| `keystone-admin` | `password` |"));
    assert!(!output.has("Password"));
}

#[test]
fn an_ipv6_address_is_bracketed_in_the_url() {
    let output = Project::small().spec("infrastructure: {database: {host: 'fd00::7'}}").render();
    assert!(output.get("ExternalSecret", "cloud-keystone-db-connection").to_string().contains("@[fd00::7]:3306/"));
}

#[test]
fn existing_cache_servers_replace_memcached_in_every_config() {
    let output = Project::core().spec("infrastructure: {cache: {servers: ['a.test:11211', 'b.test:11211']}}").render();
    assert_eq!(output.option("keystone", "cache", "memcache_servers").unwrap(), "a.test:11211,b.test:11211");
    assert!(output.config("horizon").contains(r#"["a.test:11211", "b.test:11211"]"#));
    assert!(!output.has("StatefulSet") && !output.files.values().any(|text| text.contains("openstack-memcached")));
}

#[test]
fn managing_an_existing_server_is_refused_and_sizing_it_gets_a_warning() {
    let project = || {
        let project = Project::small();
        project.spec(DATABASE);
        project
    };
    project().spec("infrastructure: {database: {clusterRef: {name: db}}}").refused(&["conflict"]);
    project().settings(BACKUP).refused(&["conflict"]).says("spec.backup");
    assert!(project().spec("sizing: {database: {replicas: 3}}").render().run.warns("no-effect"));
}

#[test]
fn beside_an_existing_database_a_key_comes_from_a_job_that_asks_the_schema_first() {
    let frozen = "secrets: [{name: ledger-key, key: key, path: ledger/key, length: 32, frozen: true}]\n";
    let project = with_ledger(&format!("{LEDGER}{frozen}"));
    let source = |output: &Output| output.get("PushSecret", "ledger-key")["spec"]["selector"].clone();
    assert_eq!(source(&project.render())["generatorRef"]["kind"], "Password");

    let output = with_ledger(&format!("{LEDGER}{frozen}")).spec(DATABASE).render();
    assert_eq!(source(&output), json!({"secret": {"name": "ledger-key-seed"}}));
    assert!(output.files["ledger/base/job-cloud-ledger-seed-keys.yaml"].contains("--secret=ledger-key"));
}
