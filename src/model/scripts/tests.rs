//! This side of the contract. `tests/scripts/test_contract.py` holds the scripts to the file that is checked here.
#![expect(clippy::disallowed_methods, reason = "the test reads and updates a committed file")]

use std::{env, fs};

use serde_json::{Value, json};

use super::*;
use crate::model::managed::{Record, State};
use crate::syntax::schema;

const AWKWARD_WORDS: [&str; 6] = ["--dir=/etc/a,b", "two words", "it's", "$HOME!", "", "a\nb"];

fn texts(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| (*item).to_owned()).collect()
}

fn step(command: &str, accept: &[u8], repeat: &[u8]) -> Step {
    Step { command: command.to_owned(), accept: accept.to_vec(), repeat: repeat.to_vec() }
}

fn full_schema_command() -> SchemaCommand {
    SchemaCommand {
        part: SchemaPart::AfterRollout,
        release: "2026.2".to_owned(),
        deadline: 60,
        instance: "cloud-ledger".to_owned(),
        rerun: 2,
        package: Some("ledger==2.0.0".to_owned()),
        database: texts(&["OS_DATABASE__CONNECTION", "OS_DATABASE__CONNECTION/archive"]),
        restore: Some("2027-01-31T02:00:00Z".to_owned()),
        restore_id: Some("0a1b2c3d".to_owned()),
        stop: texts(&["api", "worker"]),
        autoscaled: texts(&["api"]),
        key: texts(&["kek=openstack/kek"]),
        irreversible_rollout: true,
        adopt: Some("2026.1".to_owned()),
        sync: vec![step("manage sync", &[], &[]), step("manage check", &[0, 1], &[])],
        expand: vec![step("manage expand", &[], &[1])],
        migrate: vec![step("manage migrate", &[0, 2], &[1])],
        setup: vec![step("manage 'set up'", &[], &[])],
        contract: vec![step("manage contract", &[], &[])],
        restart: texts(&["worker"]),
    }
}

fn contract() -> Value {
    let example = |words: Vec<String>, options: Value| json!({"words": words, "options": options});
    let full = full_schema_command();
    let bare = SchemaCommand { release: full.release.clone(), instance: full.instance.clone(), ..Default::default() };
    let task = TaskCommand {
        release: full.release.clone(),
        deadline: 60,
        database: full.database.first().cloned(),
        run: full.sync.clone(),
    };
    let archive = ArchiveCommand { action: "download", argument: "-starts-with-a-dash".to_owned() };
    let seed = SeedCommand {
        instance: "cloud-ledger",
        database: full.database[0].clone(),
        secret: vec!["kek", "heartbeat"],
        entry: vec!["key", "password"],
        length: vec![32, 64],
    };
    let registration = RegistrationCommand {
        auth_url: "http://keystone:5000/v3",
        login_directory: "/etc/login",
        admin: "admin",
        project: "the project",
        domain: "Default",
        region: "-north",
        endpoint: texts(&["public=https://ledger.test/?a=b"]),
        user: vec!["ledger", "auditor"],
        user_domain: vec!["Default", "audit"],
    };
    use variables::*;
    json!({
        "commands": [
            example(full.words(), json!(full)),
            example(bare.words(), json!(bare)),
            example(task.words(), json!(task)),
            example(archive.words(), json!(archive)),
            example(seed.words(), json!(seed)),
            example(registration.words(), json!(registration)),
        ],
        "quoting": {"words": AWKWARD_WORDS, "line": shell::join(&texts(&AWKWARD_WORDS))},
        "seedSuffix": SeedCommand::SUFFIX,
        "finalStatus": FINAL_STATUS,
        "variables": [
            JOB, STEP, KEY_PREFIX, ARCHIVE, RESTORE, BUCKET_URL, BUCKET_REGION, BUCKET_FOLDER, BUCKET_KEY_ID, BUCKET_KEY,
            OPENBAO_ADDRESS, OPENBAO_AUTH_MOUNT, OPENBAO_KV_MOUNT, OPENBAO_ROLE, IDENTITY_CA,
            AUDITED_APPLICATION, AUDITED_TYPE, SHARED_BROKER_URL, OWN_BROKER_URL,
        ],
        "record": {"fields": Record::default(), "states": schema::json_of::<State>()["enum"]},
    })
}

#[test]
fn a_schema_command_is_read_back_from_its_words() {
    let words = full_schema_command().words();
    assert_eq!(SchemaCommand::parse(&Vec::from_iter(words.iter().map(String::as_str))), Some(full_schema_command()));
}

#[test]
fn the_contract_file_is_current() {
    let (path, text) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scripts/contract.json"), format!("{:#}\n", contract()));
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(path, &text).unwrap();
    }
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        text,
        "run `INSTA_UPDATE=always cargo test`, and then the scripts' tests"
    );
}
