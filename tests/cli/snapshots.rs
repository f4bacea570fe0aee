//! The exact text of what each service runs with. After a deliberate change, run `INSTA_UPDATE=always cargo test`.

use std::collections::BTreeSet;

use similar::TextDiff;

use crate::support::{PLANE, Project, built_in_services, items, repository_file, text};

const FIRST_RELEASE: &str = "2026.1";

/// The workloads and the config files of a service's example.
fn rendered(service: &str, release: &str) -> String {
    let example = repository_file(&format!("services/{service}/example/plane.yaml"));
    assert!(example.contains(FIRST_RELEASE), "{service}");
    let output = Project::empty().write(PLANE, example.replace(FIRST_RELEASE, release)).render();
    let (mut workloads, mut config) = (String::new(), String::new());
    for (path, object) in &output.objects {
        if object["metadata"]["labels"]["app.kubernetes.io/name"] != service {
            continue;
        }
        if path.contains("/serve/") && !items(&object["spec"]["template"]["spec"]["containers"]).is_empty() {
            workloads += &output.files[path];
        }
        if path.contains("/finish/configmap-") && path.ends_with("config.yaml") {
            for (file, content) in object["data"].as_object().into_iter().flatten() {
                // A script that is copied from the folder is reviewed in its own file.
                if !text(content).starts_with(['"', '#']) {
                    config += &format!("==> {file}\n{}", text(content));
                }
            }
        }
    }
    format!("{workloads}\n{config}")
}

/// A later release is pinned as its difference from the first. A snapshot that would be empty must not exist.
#[test]
fn each_service_has_its_pinned_workloads_and_config_in_each_release() {
    let services = built_in_services();
    let releases: BTreeSet<_> = services.values().flatten().collect();
    for service in services.keys() {
        let first = rendered(service, FIRST_RELEASE);
        for release in &releases {
            let snapshot = if *release == FIRST_RELEASE {
                first.clone()
            } else {
                TextDiff::from_lines(&first, &rendered(service, release)).unified_diff().context_radius(1).to_string()
            };
            let name = format!("{service}-{release}");
            if snapshot.trim().is_empty() {
                let file = format!("{}/tests/cli/snapshots/services/{name}.snap", env!("CARGO_MANIFEST_DIR"));
                assert!(!std::path::Path::new(&file).exists(), "{name} now has nothing to pin");
                continue;
            }
            insta::with_settings!({snapshot_path => "snapshots/services", omit_expression => true, prepend_module_to_snapshot => false}, {
                insta::assert_snapshot!(name, snapshot);
            });
        }
    }
}
