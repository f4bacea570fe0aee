//! The command line: what each command prints, and how it exits.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{PLANE, Project, Run, SMALL, forgec, full_services, items, name, run_in, text};

fn documents(stream: &str) -> Vec<Value> {
    serde_yaml::Deserializer::from_str(stream).map(|document| Value::deserialize(document).unwrap()).collect()
}

fn two_environments() -> Project {
    let project = Project::small();
    project.write("environments/other/plane.yml", SMALL.replace("2026.1", "2026.2"));
    project
}

#[test]
fn render_reports_on_stderr_and_a_second_one_writes_nothing() {
    let project = Project::small();
    let first = project.render();
    assert_eq!(first.run.stdout, "");
    first.run.says(&format!("out/test: {} files written", first.files.len()));
    project.render().run.says("out/test: 0 files written, 0 deleted");
}

#[test]
fn naming_an_environment_renders_only_that_one() {
    for spelling in ["other", "environments/other/"] {
        let project = two_environments();
        project.run(&["render", spelling]).exits(0);
        assert!(project.path("out/other/forgec.lock").exists() && !project.path("out/test").exists());
    }
}

#[test]
fn a_folder_that_starts_with_an_underscore_is_no_environment() {
    let project = Project::small();
    project.write("environments/_base/broken.yaml", "{").render();
    assert!(!project.path("out/_base").exists());
}

#[test]
fn the_project_is_found_from_below_and_through_dash_c() {
    let project = Project::small();
    run_in(&project.path("environments/test"), &["render"], "").exits(0);
    Project::empty().run(&["-C", project.root().to_str().unwrap(), "render", "--check"]).exits(0).says("up to date");
}

#[test]
fn wrong_usage_and_io_errors_exit_with_2() {
    let project = Project::small();
    project.run(&[]).exits(2).says("Usage:");
    project.run(&["render", "--chek"]).exits(2).says("--check");
    project.run(&["render", "--check", "--file", PLANE]).exits(2).says("cannot be used with");
    project.run(&["render", "tset"]).exits(2).says("did you mean `test`?");
    project.run(&["render", "--file", "absent.yaml"]).exits(2).says("cannot read absent.yaml");
    project.run(&["-C", "absent", "render"]).exits(2).says("cannot enter absent");
    Project::empty().run(&["render"]).exits(2).says("forgec init");
}

#[test]
fn check_lists_drift_and_writes_nothing() {
    let project = Project::small();
    assert!(project.run(&["render", "--check"]).exits(1).stdout.contains("missing  out/test/forgec.lock\n"));
    assert!(!project.path("out").exists());

    let output = project.render();
    assert_eq!(project.run(&["render", "--check"]).exits(0).stdout, "");
    let run = project.spec("sizing: {cache: {antiAffinity: Required}}").run(&["render", "--check"]).exits(1);
    assert_eq!(run.stdout, format!("changed  out/test/{}\n", output.path("StatefulSet", "openstack-memcached")));
    assert!(project.files("out/test") == output.files);
}

#[test]
fn file_prints_each_object_of_the_tree_once() {
    let project = Project::core();
    let printed = documents(&project.run(&["render", "--file", PLANE]).exits(0).stdout);
    assert!(!project.path("out").exists());
    let identity = |object: &Value| format!("{} {} {}", object["apiVersion"], object["kind"], name(object));
    let mut printed: Vec<_> = printed.iter().map(identity).collect();
    printed.sort();
    let written: BTreeSet<_> = project.render().objects.values().map(identity).collect();
    assert_eq!(printed, Vec::from_iter(written));
}

#[test]
fn a_dash_reads_standard_input_outside_any_project() {
    let folder = Project::empty();
    let from_file = folder.write("plane.yaml", SMALL).run(&["render", "--file", "plane.yaml"]).exits(0);
    assert_eq!(documents(&from_file.stdout)[0]["kind"], "Namespace");
    assert_eq!(run_in(folder.root(), &["render", "--file", "-"], SMALL).exits(0).stdout, from_file.stdout);

    let refused = run_in(folder.root(), &["render", "--file", "-"], &SMALL.replace("cloud", "Cloud")).exits(1);
    assert_eq!(refused.says("<stdin>:4:9").stdout, "");
}

#[test]
fn images_lists_what_every_pod_runs_sorted_and_once() {
    let project = Project::full();
    let run = project.run(&["images"]).exits(0);
    let listed: Vec<_> = run.stdout.lines().collect();
    assert!(listed.is_sorted_by(|first, second| first < second), "{listed:?}");
    for service in full_services() {
        assert!(listed.contains(&format!("ghcr.io/c5c3/{service}:2026.1").as_str()), "{service}");
    }
    for template in project.render().pod_templates().values() {
        assert!(
            items(&template["spec"]["containers"]).iter().all(|container| listed.contains(&text(&container["image"])))
        );
    }
}

#[test]
fn images_takes_all_environments_or_the_named_one() {
    let project = two_environments();
    let agent = "ghcr.io/mariadb-operator/mariadb-operator:26.6.0\n";
    let servers =
        "docker.io/library/mariadb:11.8.10\ndocker.io/library/memcached:1.6.39\ndocker.io/library/traefik:v3.7.1\n";
    assert_eq!(
        project.run(&["images", "other"]).exits(0).stdout,
        format!("{servers}ghcr.io/c5c3/keystone:2026.2\n{agent}")
    );
    assert_eq!(project.run(&["images"]).exits(0).stdout.lines().count(), 6);
    assert_eq!(project.release("never").run(&["images"]).exits(1).stdout, "");
}

#[test]
fn a_new_project_renders_without_a_warning() {
    let folder = Project::empty();
    folder.run(&["init", "cloud"]).exits(0);
    assert_eq!(folder.run(&["-C", "cloud", "render"]).exits(0).codes("warning"), [""; 0]);
    folder.commit().run(&["-C", "cloud", "render", "--check"]).exits(0);
    assert!(folder.read("cloud/.github/workflows/forgec.yaml").contains("forgec render --check"));
}

#[test]
fn a_project_of_the_production_shape_has_three_of_everything_and_a_platform() {
    let folder = Project::empty();
    folder.run(&["init", "--shape", "production"]).exits(0).says("environments/production/");
    folder.run(&["render"]).exits(0);
    assert!(folder.read("out/production/infra/mariadb-openstack-db.yaml").contains("replicas: 3"));
    assert!(folder.read("out/production/platform/openbao/helmrelease-platform-openbao.yaml").contains("replicas: 3"));
}

#[test]
fn init_writes_nothing_if_one_of_its_files_exists() {
    let folder = Project::empty();
    folder.write("environments/dev/environment.yaml", "mine").run(&["init"]).exits(2).says("exists already");
    assert_eq!(folder.files("").into_values().collect::<Vec<_>>(), ["mine"]);
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Project::empty().run(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("render") && script.contains("check"), "{shell}");
    }
    Project::empty().run(&["completions", "cmd"]).exits(2).says("possible values");
}

#[test]
fn the_help_of_every_command_has_an_example() {
    let folder = Project::empty();
    let help = folder.run(&["--help"]).exits(0).stdout;
    assert!(help.contains("Examples:") && help.contains("Exit status:"));
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"render"));
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        assert!(folder.run(&[command, "--help"]).exits(0).stdout.contains("Example"), "{command}");
    }
}

#[test]
fn a_reader_that_has_left_is_no_error() {
    let project = Project::small();
    for arguments in [&["render", "--file", PLANE][..], &["images"], &["completions", "bash"], &["--help"]] {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(Run::of(forgec(project.root()).args(arguments).stdout(writer)).exits(0).stderr, "");
    }
    let (_, writer) = std::io::pipe().unwrap();
    Run::of(forgec(project.release("never").root()).arg("render").stderr(writer)).exits(1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_io_error() {
    let project = Project::small();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(forgec(project.root()).arg("images").stdout(full)).exits(2).says("cannot write to standard output");
}

#[test]
fn colour_is_used_only_where_it_is_wanted() {
    let project = Project::small();
    project.release("never");
    let coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Run::of(forgec(project.root()).arg("render").envs(variables)).exits(1).stderr.contains('\u{1b}')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn below_the_top_of_a_repository_init_tells_flux_where_the_project_is() {
    let repository = Project::empty();
    repository.git(&["init", "--quiet"]).run(&["init", "infra/cloud"]).exits(0);
    assert_eq!(repository.run(&["-C", "infra/cloud", "render"]).exits(0).codes("warning"), [""; 0]);
    assert!(
        repository
            .files("infra/cloud/out/dev/flux")
            .values()
            .any(|content| content.contains("./infra/cloud/out/dev/infra"))
    );
    std::fs::rename(repository.path("infra/cloud"), repository.path("moved")).unwrap();
    repository.run(&["-C", "moved", "render"]).exits(0).says("set `spec.flux.path: moved`");
}
