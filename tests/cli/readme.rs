//! The README's example is what the program does.

use crate::support::{Project, repository_file};

#[test]
fn its_spec_yields_its_tree_and_its_edit_yields_its_diff() {
    let readme = repository_file("README.md");
    let between = |start: &str, end: &str| readme.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let (project, path, spec) = (Project::empty(), "environments/dev/controlplane.yaml", between("```yaml\n", "```"));
    project.write(path, spec).run(&["render"]).exits(0);
    for line in between("```text\n", "```").lines() {
        assert!(project.path(line.split(' ').next().unwrap()).exists(), "{line}");
    }

    project.commit().write(path, spec.replace("keystone: {}", between("last line of the spec to `", "`")));
    assert_eq!(project.run(&["diff"]).exits(0).stdout, between("$ forgec diff\n", "```"));
}
