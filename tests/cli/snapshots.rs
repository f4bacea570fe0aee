//! The exact text of what each service runs with. After a deliberate change: `INSTA_UPDATE=always cargo test`.

use std::collections::BTreeSet;

use crate::support::{Project, built_in_services, items, repository_file, text};

#[test]
fn each_service_has_its_pinned_workloads_and_config_in_each_release() {
    let services = built_in_services();
    let releases: BTreeSet<_> = services.values().flatten().collect();
    for (service, release) in services.keys().flat_map(|service| releases.iter().map(move |it| (service, it))) {
        let example = repository_file(&format!("services/{service}/example/plane.yaml"));
        assert!(example.contains("2026.1"), "{service}");
        let output = Project::with_plane(&example.replace("2026.1", release)).render();
        let own =
            output.objects.iter().filter(|(_, it)| it["metadata"]["labels"]["app.kubernetes.io/name"] == **service);
        let (mut workloads, mut config) = (String::new(), String::new());
        for (path, object) in own {
            if path.contains("/serve/") && !items(&object["spec"]["template"]["spec"]["containers"]).is_empty() {
                workloads += &output.files[path];
            }
            let files = object["data"]
                .as_object()
                .filter(|_| path.contains("/finish/configmap-") && path.ends_with("config.yaml"));
            // A script that is copied from the folder has a file of its own to be reviewed in.
            for (file, content) in files.into_iter().flatten().filter(|(_, it)| !text(it).starts_with(['"', '#'])) {
                config += &format!("==> {file}\n{}", text(content));
            }
        }
        insta::with_settings!({snapshot_path => "snapshots/services", omit_expression => true, prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!(format!("{service}-{release}"), format!("{workloads}\n{config}"));
        });
    }
}
