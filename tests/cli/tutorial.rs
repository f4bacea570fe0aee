//! The tutorial's commands that need no cluster.

use std::path::Path;
use std::process::Command;

use crate::support::{Project, Run, isolated, repository_file};

#[test]
fn its_offline_commands_work_and_print_what_it_shows() {
    let (page, folder) = (repository_file("docs/tutorial.md"), Project::empty());
    let is_offline = |line: &&str| {
        let needs_a_cluster = ["doctor", "status", "git push", "git clone"].iter().any(|words| line.contains(words));
        ["forgec ", "git ", "sed ", "cd "].iter().any(|program| line.starts_with(program)) && !needs_a_cluster
    };
    let blocks = page.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap().0);
    let commands: Vec<_> = blocks.flat_map(str::lines).filter(is_offline).collect();
    let programs = Path::new(env!("CARGO_BIN_EXE_forgec")).parent().unwrap().display();
    let script = format!(
        "PATH={programs}:$PATH; git init --quiet cloud
        git -C cloud config user.name Test; git -C cloud config user.email test@example.com\n{}",
        commands.join("\n")
    );
    let mut shell = isolated(Command::new("sh"), folder.root());
    shell.envs([("DOMAIN", "cloud.test"), ("S3", "https://s3.test")]);
    let run = Run::of(shell.args(["-euc", &script])).exits(0);

    let shown: Vec<_> = page.split("```text\n").skip(1).map(|block| block.split_once("```").unwrap().0).collect();
    assert!(!shown.is_empty() && shown.iter().all(|block| run.stdout.contains(block)), "{}", run.stdout);
    assert!(folder.read("cloud/out/dev/README.md").contains("| nova | 2026.2 | `https://nova.cloud.test/v2.1` |"));
    folder.run(&["-C", "cloud", "render", "--check"]).exits(0);
}
