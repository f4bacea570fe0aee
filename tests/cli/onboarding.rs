//! `forgec service`, and the guide to it.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::own_service::LEDGER;
use crate::support::{Project, Run, built_in_services, repository_file, yaml};

const MAIN: &str = "services/ledger/service.yaml";

/// The goal of each touch point that is open.
fn open(run: &Run) -> Vec<&str> {
    run.stdout.lines().filter_map(|line| line.trim().strip_prefix("[TODO] ")).collect()
}

/// A service with nothing open.
fn onboarded() -> Project {
    let project = Project::small();
    project.run(&["service", "new", "ledger"]).exits(0);
    let both = "ledger==1.0.0}\n  \"2026.2\": {package: ledger==2.0.0, extraPackages: ['ledger-tools[x]==3.1']}";
    project
        .write(MAIN, LEDGER.replace("ledger==1.0.0}", both))
        .write("services/ledger/fields.yaml", crate::own_service::FIELDS);
    for (release, version) in [("2026.1", "1.0.0"), ("2026.2", "2.0.0")] {
        project
            .write(&format!("services/ledger/constraints/{release}.txt"), format!("# Upper\r\nLedger==={version}\r\n"));
        let catalog = format!(r#"{{"package": "ledger=={version}", "sections": {{}}}}"#);
        project.write(&format!("services/ledger/catalogs/{release}.json"), catalog);
    }
    project.write("services/ledger/README.md", project.run(&["service", "page", "ledger"]).exits(0).stdout);
    project
}

#[test]
fn every_built_in_service_is_onboarded_and_its_page_is_current() {
    let project = Project::empty();
    for name in built_in_services().keys() {
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            let page = project.run(&["service", "page", name]).exits(0).stdout;
            let path = format!("services/{name}/README.md");
            if fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(&path)).ok().as_ref() != Some(&page) {
                fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(path), page).unwrap();
                continue;
            }
        }
        let run = project.run(&["service", "check", name]);
        assert_eq!(run.status, Some(0), "{name}:\n{}{}", run.stdout, run.stderr);
    }
}

/// Runs the guide's commands, and writes each block that starts with a path to that path.
#[test]
fn the_guide_leads_from_an_empty_folder_to_a_running_service() {
    let (project, guide) = (Project::empty(), repository_file("docs/onboarding.md"));
    let mut ran = Vec::new();
    for block in guide.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if let Some(path) = text.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|_| language == "yaml")
        {
            project.write(path, text);
        }
        for line in text.lines().filter(|_| language == "sh") {
            ran.push(follow(&project, line));
        }
    }
    let checks: Vec<_> =
        ran.iter().filter(|(command, _)| command.contains("service check")).map(|(_, status)| *status).collect();
    assert_eq!(checks, [1, 0]);
    assert!(ran.iter().all(|(command, status)| *status == 0 || command.contains("service check")), "{ran:?}");
    assert!(project.read("out/dev/mistral/serve/deployment-controlplane-mistral.yaml").contains("mistral.wsgi"));
}

/// One line of the guide in a real shell. `curl` and `podman` are stand-ins, since these tests have no network.
fn follow(project: &Project, line: &str) -> (String, i32) {
    let stand_ins = r#"
        curl() { echo 'oslo.config===10.3.0' > "$(echo "$*" | sed 's/.*--output \([^ ]*\).*/\1/')"; }
        podman() {
            cat > /dev/null
            [ "$1" = build ] || sed -n "s/.*\"$R\": {package: \([^,}]*\).*/{\"package\": \"\1\", \"sections\": {}}/p" services/*/service.yaml
        }
        forgec() { "$FORGEC" "$@"; }
    "#;
    let mut shell = std::process::Command::new("bash");
    shell.args(["-eo", "pipefail", "-c", &format!("{stand_ins}\n{line}")]).env("FORGEC", env!("CARGO_BIN_EXE_forgec"));
    let run = Run::of(shell.current_dir(project.root()));
    println!("$ {line}\n{}{}", run.stdout, run.stderr);
    (line.to_owned(), run.status.unwrap())
}

#[test]
fn a_new_service_asks_its_questions_and_plans_every_phase() {
    let project = Project::small();
    project.run(&["service", "new", "ledger"]).exits(0).says("wrote services/ledger/service.yaml");
    insta::assert_snapshot!("new-service-check", project.run(&["service", "check", "ledger"]).exits(1).stdout);
    let plan = project.run(&["service", "plan", "ledger"]).exits(0).stdout;
    insta::assert_snapshot!("new-service-plan", plan.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    project.render();
}

#[test]
fn every_suggestion_of_a_new_service_renders_once_it_is_uncommented() {
    let project = Project::small();
    project.run(&["service", "new", "ledger"]).exits(0);
    let uncomment = |path: &str| {
        let is_code = |line: &&str| {
            line.starts_with(' ')
                || line.split_once(':').is_some_and(|(key, _)| key.bytes().all(|byte| byte.is_ascii_alphabetic()))
        };
        let text = project.read(path).replace("properties: {}\n", "").replace("[glance]", "[keystone]");
        let lines = text.lines().map(|line| line.strip_prefix("# ").filter(is_code).unwrap_or(line).to_owned() + "\n");
        project.write(path, lines.collect::<String>());
    };
    uncomment(MAIN);
    uncomment("services/ledger/fields.yaml");
    let output = project.spec("{services: {ledger: {}}, infrastructure: {messaging: {}}}").render();
    assert!(output.get("CronJob", "cloud-ledger-db-purge").to_string().contains("--days=30"));
    assert!(output.get("Job", "cloud-ledger-db-contract").to_string().contains("ledger-manage db contract"));
}

#[test]
fn new_copies_a_built_in_service_which_then_renders_as_before() {
    let project = Project::core();
    let before = project.render();
    project.run(&["service", "new", "glance"]).exits(0).says("a copy of the built-in glance");
    assert_eq!(project.render().changed(&before), [""; 0]);
    project.replace("services/glance/service.yaml", "flavor: keystone", "flavor: mine");
    assert_eq!(project.render().option("glance", "paste_deploy", "flavor").unwrap(), "mine");
}

#[test]
fn new_refuses_a_bad_name_and_overwrites_nothing() {
    let project = onboarded();
    let before = project.files("services");
    project.run(&["service", "new", "ledger"]).exits(2).says("exists already");
    for name in ["../up", "Ledger", "flux", "_base"] {
        project.run(&["service", "new", name]).exits(2).says("cannot be a service's name");
    }
    project.run(&["service", "check", "legder"]).exits(2).says("did you mean `ledger`?");
    assert!(project.files("services") == before);
}

#[test]
fn each_gotcha_opens_its_own_touch_point() {
    assert_eq!(open(&onboarded().run(&["service", "check", "services/ledger/"]).exits(0)), [""; 0]);
    let task =
        |name: &str, rest: &str| format!("  tasks:\n    {name}: {{schedule: '@daily', steps: [{{run: [x]}}]{rest}}}");
    let row = "manifests:\n  - {stage: identity, object: {apiVersion: openstack.k-orc.cloud/v1alpha1, kind: Service, metadata: {name: more}}}\nschema:";
    let none = "  none: Nothing piles up.";
    for (file, right, wrong, goal, words) in [
        ("service.yaml", none, "", "maintenance is decided", "`none` and the reason"),
        ("service.yaml", none, "  none: ''", "maintenance is decided", "`none` and the reason"),
        ("service.yaml", none, &task("purge", ""), "the task `purge` has", "service.yaml:22: add `deadline`"),
        ("service.yaml", none, &task(&"x".repeat(35), ", deadline: 9"), "its names leave room", "only 9 characters"),
        ("service.yaml", none, &task(&"x".repeat(50), ", deadline: 9"), "its names leave room", "limit of 52"),
        ("service.yaml", "schema:", row, "no catalog row lacks", "`more` has no public Endpoint"),
        ("service.yaml", "  api: {", "  web: {", "no catalog row lacks", "the workload `api`"),
        ("service.yaml", "account: {roles: [service]}", "", "its API has an account", "add `account"),
        ("service.yaml", "  \"2026.1\": {package: ledger==1.0.0}\n", "", "2026.1 has a package pin", "`releases`"),
        ("service.yaml", "Counts things.", "TODO", "it has a summary", "one sentence"),
        (
            "service.yaml",
            "8100",
            "\"{{ 8100 if release == '2026.1' else 'x' }}\"",
            "the example renders for 2026.2",
            "fix",
        ),
        ("catalogs/2026.2.json", "2.0.0", "1.9.0", "2026.2 has an option catalog", "`ledger==1.9.0`"),
        ("catalogs/2026.2.json", "{\"", "", "2026.2 has an option catalog", "generate it"),
        ("constraints/2026.1.txt", "===1.0.0", "===1.0.1", "2026.1 has constraints", "conflicts"),
        ("constraints/2026.2.txt", "# Upper", "Ledger_Tools===3.0", "2026.2 has constraints", "conflicts"),
        ("constraints/2026.2.txt", "Ledger===2.0.0", "", "2026.2 has constraints", "upper-constraints.txt"),
        ("example/plane.yaml", "    ledger: {}\n", "", "the example renders for 2026.1", "declare ledger"),
        ("fields.yaml", "description: What is counted., ", "", "no field of its own lacks", "`unit`"),
        ("README.md", "single pass", "jiffy", "its reference page", "service page ledger"),
    ] {
        let (project, path) = (onboarded(), format!("services/ledger/{file}"));
        assert!(project.read(&path).contains(right), "{right}");
        let run = project.write(&path, project.read(&path).replace(right, wrong)).run(&["service", "check", "ledger"]);
        assert!(open(&run).iter().any(|task| task.starts_with(goal)), "{wrong}:\n{}", run.stdout);
        assert!(run.stdout.contains(words), "{wrong}:\n{}", run.stdout);
        run.exits(1);
    }
}

#[test]
fn the_plan_has_a_checkbox_for_each_task_and_only_open_ones_are_empty() {
    let project = onboarded();
    let tasks =
        "  tasks:\n    purge: {}\n    sweep: {}\n    tidy: {schedule: '@daily', deadline: 9, steps: [{run: [x]}]}";
    project.write(MAIN, project.read(MAIN).replace("  none: Nothing piles up.", tasks));
    let plan = project.run(&["service", "plan", "ledger"]).exits(0).stdout;
    for line in [
        "- [x] Build the image of 2026.1",
        "- [ ] Run the task `purge`",
        "- [ ] Run the task `sweep`",
        "- [x] Run the task `tidy`",
    ] {
        assert!(plan.lines().any(|written| written == line), "{line} is not in:\n{plan}");
    }
}

#[test]
fn an_error_in_an_expression_points_at_its_line_and_column() {
    let project = onboarded();
    project.write(MAIN, project.read(MAIN).replace("spec.unit }}", "spec.unti }}"));
    project.run(&["service", "check", "ledger"]).exits(1).says("services/ledger/service.yaml:14:22");
}

#[test]
fn the_containerfile_holds_the_descriptors_data_or_is_refused() {
    let project = onboarded();
    let recipe = |release| project.run(&["service", "containerfile", "ledger", "--release", release]);
    project.write(MAIN, project.read(MAIN) + "systemPackages: [libldap-2.5-0]\nbuildPackages: [libldap-dev]\n");
    project.write("services/ledger/image.sh", "# It's $HOME\n\necho done\n");
    insta::assert_snapshot!("containerfile", recipe("2026.2").exits(0).stdout);

    recipe("2027.1").exits(1).says("ledger has no Python package for 2027.1");
    recipe("soon").exits(2).says("as in 2026.1");
    project.write("services/ledger/constraints/2026.1.txt", "a===1\nledger===0.9;python_version=='3.10'\n");
    recipe("2026.1").exits(1).says("constraints/2026.1.txt:2:1").says("rules out the pin `ledger==1.0.0`");
    fs::remove_file(project.path("services/ledger/constraints/2026.1.txt")).unwrap();
    recipe("2026.1").exits(1).says("2026.1 has no constraints");
}

#[test]
fn the_list_has_every_folder_and_a_broken_one_hides_no_other() {
    let project = onboarded();
    let list = project.write("services/broken/service.yaml", "a: b: c").run(&["service", "list"]).exits(1);
    list.says("services/broken/service.yaml:1:");
    let rows: Vec<Vec<_>> = list.stdout.lines().skip(1).map(|row| row.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["ledger", "project", "ControlPlane", "2026.1,2026.2", "Counts", "things."]));
    let built_in = rows.iter().filter(|row| row[1] == "built-in").map(|row| row[0]);
    assert!(built_in.eq(built_in_services().keys()));
}

#[test]
fn the_editors_schema_takes_every_built_in_descriptor_and_no_misspelt_word() {
    let schema: Value = serde_json::from_str(&Project::empty().run(&["schema", "service"]).exits(0).stdout).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    for name in built_in_services().keys() {
        let mut written: serde_yaml::Value =
            serde_yaml::from_str(&repository_file(&format!("services/{name}/service.yaml"))).unwrap();
        written.apply_merge().unwrap();
        let written = serde_json::to_value(written).unwrap();
        let errors: Vec<_> = validator.iter_errors(&written).map(|error| error.instance_path().to_string()).collect();
        assert!(errors.is_empty(), "{name}: {errors:?}");
    }
    for (right, wrong) in [("health:", "helth:"), ("port: 8100", "port: many"), ("databases:", "database:")] {
        assert!(!validator.is_valid(&yaml(&LEDGER.replace(right, wrong))), "{wrong}");
    }
}
