//! What the diff compares with, and how it exits.

use std::fs;

use super::{assert_has, landed};
use crate::support::{PLANE, Project, Run, SMALL, forgec, items, run_in, yaml};

const SCALE: &str = "sizing: {keystone: {api: {replicas: 5}}}";

#[test]
fn it_writes_nothing_and_exits_with_3_only_when_asked() {
    let project = landed();
    let before = project.files("out");
    project.spec(SCALE).run(&["diff"]).exits(0);
    project.run(&["diff", "--exit-code"]).exits(3);
    assert!(project.files("out") == before);
}

#[test]
fn an_uncommitted_render_hides_nothing() {
    let project = landed();
    let before = project.spec(SCALE).diff(&[]);
    project.render();
    assert_eq!(project.diff(&[]), before);
}

#[test]
fn a_branch_is_compared_with_where_it_left_its_base() {
    let project = landed();
    project.git(&["branch", "-M", "main"]).git(&["branch", "topic"]).release("2026.2").land();
    project.git(&["switch", "-q", "topic"]).spec(SCALE).land();
    assert_eq!(project.diff(&[]), "No changes.\n");
    assert!(project.diff(&["--base", "main"]).starts_with("test: 1 scaled and 2 changes\n"));
}

#[test]
fn a_base_that_cannot_be_found_is_an_error_that_says_why() {
    Project::small().run(&["diff"]).exits(2).says("not in a git repository");
    let project = landed();
    project.run(&["diff", "--base", "mian"]).exits(2).says("no commit `mian`");
    project.run(&["diff", "--base=--all"]).exits(2).says("no commit `--all`");
    project.run(&["diff", "tset"]).exits(2).says("did you mean `test`?");

    project.git(&["branch", "-M", "main"]).git(&["switch", "-qc", "topic"]).spec(SCALE).land();
    let (clone, url) = (Project::empty(), format!("file://{}", project.root().display()));
    clone.git(&["clone", "-q", "--depth=1", "--no-single-branch", &url, "."]);
    clone.run(&["diff", "--base", "origin/main"]).exits(2).says("git fetch --unshallow");
    clone.git(&["fetch", "-q", "--unshallow"]).run(&["diff", "--base", "origin/main", "--exit-code"]).exits(3);

    project.git(&["checkout", "-q", "--orphan", "apart"]).commit();
    project.run(&["diff", "--base", "main"]).exits(2).says("no commit in common");
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let project = Project::small();
    let prediction = project.git(&["init", "-q"]).prediction();
    assert!(items(&prediction["changes"]).iter().all(|change| change["action"] == "add"));
    assert_has(&project.effects("manual"), &["After the merge, point Flux at `out/test/flux`"]);
    assert_has(&project.effects("job"), &["cloud-keystone-db-sync-"]);
}

#[test]
fn a_removed_environment_is_told_with_all_or_by_its_name() {
    let project = Project::small();
    project.write("environments/old/plane.yaml", SMALL.replace("name: cloud", "{name: old, namespace: old}")).land();
    let remove = || fs::remove_dir_all(project.path("environments/old")).unwrap();
    remove();
    let text = project.run(&["diff"]).exits(1).stdout;
    assert!(text.starts_with("old: 1 blocked") && text.contains("allowDeletion"), "{text}");

    let settings = "{apiVersion: forgec.dev/v1alpha1, kind: Environment, spec: {allowDeletion: true}}";
    project.git(&["restore", "."]).write("environments/old/settings.yaml", settings).land();
    remove();
    assert_has(&project.effects("delete"), &["Deployment/old/old-keystone", "once its stage is"]);
    assert_has(&project.effects("orphan"), &["Database/old/old-keystone"]);
    assert_has(&project.effects("manual"), &["After the merge, once every stage", "path, delete the Kustomization"]);
    assert!(project.diff(&["old"]).starts_with("old: "));
    assert_eq!(project.diff(&["test"]), "No changes.\n");

    project.land().spec("services: {placement: {}}").settings("allowDeletion: true").land();
    fs::rename(project.path("environments/test"), project.path("environments/_retired")).unwrap();
    assert_has(&project.effects("manual"), &["`kubectl -n openstack delete openstack -l ", "and then delete the"]);
}

#[test]
fn a_renamed_environment_is_still_judged_by_its_lock() {
    let project = Project::small();
    project.release("2026.2").land().release("2026.1");
    fs::rename(project.path("environments/test"), project.path("environments/moved")).unwrap();
    assert_eq!(project.run(&["diff"]).exits(1).codes("error"), ["downgrade"]);
}

#[test]
fn the_project_may_be_in_a_subfolder_and_git_may_use_sha256() {
    let repository = Project::empty();
    let path = format!("clouds/é u/{PLANE}");
    let run = |arguments: &[&str]| run_in(&repository.path("clouds/é u"), arguments, "").exits(0).stdout;
    repository.git(&["init", "-q", "--object-format=sha256"]).write(&path, SMALL);
    run(&["render"]);
    repository.commit();
    assert_eq!(run(&["diff"]), "No changes.\n");
    repository.write(&path, SMALL.replace("2026.1", "2026.2"));
    assert!(run(&["diff"]).contains("keystone 2026.1 → 2026.2"));
}

#[test]
fn every_deleted_environment_is_noticed_whatever_the_length_of_gits_ids() {
    for format in ["--object-format=sha1", "--object-format=sha256"] {
        let project = Project::small();
        for name in ["a", "z"] {
            let plane = SMALL.replace("name: cloud", &format!("{{name: {name}, namespace: {name}}}"));
            project.write(&format!("environments/{name}/plane.yaml"), plane);
        }
        project.git(&["init", "-q", format]).write("out/notes.txt", "mine").land();
        ["a", "z"].iter().for_each(|name| fs::remove_dir_all(project.path(&format!("environments/{name}"))).unwrap());
        assert_eq!(project.run(&["check"]).exits(1).codes("error").len(), 2, "{format}");
    }
}

#[test]
fn a_line_break_in_one_folders_name_lifts_no_veto_of_another() {
    let project = Project::small();
    project.release("2026.2").land().release("2026.1").write("environments/a\nb/plane.yaml", SMALL);
    for command in ["check", "render", "diff"] {
        assert_eq!(project.run(&[command, "test"]).exits(1).codes("error"), ["downgrade"], "{command}");
    }
}

#[test]
fn flux_is_pointed_at_a_path_from_the_top_of_the_repository() {
    let project = Project::small();
    project.git(&["init", "-q"]).settings("flux: {path: clouds/eu}");
    assert_has(&project.effects("manual"), &["point Flux at `clouds/eu/out/test/flux`"]);
}

#[test]
fn a_repository_that_git_cannot_read_is_an_error_in_gits_words_and_never_a_pass() {
    let project = landed();
    project.write(".git/config", "[broken");
    for command in ["check", "render", "diff"] {
        project.run(&[command]).exits(2).says("bad config line");
    }
}

#[test]
fn an_input_that_does_not_compile_blocks_its_environment_and_no_other() {
    let project = landed();
    project.write("environments/broken/plane.yaml", "{").spec(SCALE);
    let environments = &yaml(&project.run(&["diff", "--format=json"]).exits(1).stdout)["environments"];
    assert_eq!([0, 1].map(|index| &environments[index]["effects"][0]["kind"]), ["blocked", "scale"]);
}

#[test]
fn what_was_committed_by_hand_is_ignored_or_named_and_never_shown() {
    let project = Project::small();
    let output = project.render();
    project.write("out/test/infra/mine.yaml", "kind: Secret\nmetadata: {name: mine}\n").write("out/notes/a.txt", "a");
    assert_eq!(project.commit().diff(&[]), "No changes.\n");

    let secret = output.path("Secret", "cloud-keystone-fernet-keys");
    project.write(&format!("out/test/{secret}"), format!("{}stringData: {{key: swordfish}}\n", output.files[secret]));
    let service = output.path("Service", "cloud-keystone");
    project.write(&format!("out/test/{service}"), format!("<<<<<<< HEAD\n{}=======\n", output.files[service])).commit();
    assert_has(&project.effects("manual"), &[service, "no valid manifest"]);
    let json = project.diff(&["--format=json"]);
    assert!(json.contains("stringData.key") && !json.contains("swordfish"), "{json}");
}

#[test]
fn colours_are_for_terminals_only() {
    let project = landed();
    let with = |variable| Run::of(forgec(project.root()).arg("diff").env("CLICOLOR_FORCE", "1").env(variable, "1"));
    assert!(!project.spec(SCALE).diff(&[]).contains('\u{1b}'));
    assert!(with("OTHER").stdout.contains("\u{1b}[31m3\u{1b}[0m → \u{1b}[32m5"));
    assert!(!with("NO_COLOR").stdout.contains('\u{1b}'));
}

#[test]
fn render_overwrites_a_script_that_conflicts_from_its_first_line() {
    let project = Project::small();
    let output = project.render();
    let script = &output.files["openbao/apply.sh"];
    project.write("out/test/openbao/apply.sh", format!("<<<<<<< ours\n{script}=======\n{script}>>>>>>> theirs\n"));
    assert_eq!(project.render().changed(&output), [""; 0]);
}
