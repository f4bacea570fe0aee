//! The output is a function of the inputs, and a change touches only what it must.

use serde_json::Value;

use crate::support::{PLANE, Project, Run, SMALL, forgec, full_services, yaml};

/// The document as JSON, with the keys of every map in reverse order.
fn reversed(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Object(map) => map.iter().rev().map(|(key, child)| format!("{key:?}: {}", reversed(child))).collect(),
        Value::Array(items) => items.iter().map(reversed).collect(),
        scalar => return scalar.to_string(),
    };
    if value.is_object() { format!("{{{}}}", parts.join(", ")) } else { format!("[{}]", parts.join(", ")) }
}

#[test]
fn two_renders_are_equal() {
    assert_eq!(Project::full().render().changed(&Project::full().render()), [""; 0]);
}

#[test]
fn key_order_folder_time_zone_and_locale_change_no_byte() {
    let (project, other) = (Project::core(), Project::empty());
    other.write("élsewhere too/environments/test/zz.yml", reversed(&yaml(&project.read(PLANE))));
    let variables = [("TZ", "Pacific/Kiritimati"), ("LC_ALL", "tr_TR.UTF-8"), ("RAYON_NUM_THREADS", "7")];
    Run::of(forgec(&other.path("élsewhere too")).arg("render").envs(variables)).exits(0);
    assert!(other.files("élsewhere too/out/test") == project.render().files);
}

#[test]
fn a_file_saved_on_windows_or_exported_by_kubectl_gives_the_same_bytes() {
    let expected = Project::small().render();
    let exported = SMALL.replace("metadata:\n", "status: {ready: true}\nmetadata:\n  uid: a1\n  generation: 4\n");
    let listed = format!("apiVersion: v1\nkind: List\nitems: [{}]", yaml(&exported));
    for text in [format!("\u{feff}{}", SMALL.replace('\n', "\r\n")), format!("---\n{SMALL}---\n"), exported, listed] {
        assert_eq!(Project::with_plane(&text).render().changed(&expected), [""; 0], "{text}");
    }
}

#[test]
fn the_previous_output_shapes_nothing() {
    let upgraded = Project::full();
    upgraded.render();
    assert_eq!(upgraded.release("2026.2").render().changed(&Project::full().release("2026.2").render()), [""; 0]);
}

#[test]
fn one_glance_option_rolls_glance_and_touches_no_other_service() {
    let project = Project::full();
    let before = project.render();
    let after = project.spec("services: {glance: {extraConfig: {DEFAULT: {image_size_cap: '1000'}}}}").render();
    let deployment = after.path("Deployment", "cloud-glance");
    assert_ne!(before.pod_templates()[deployment], after.pod_templates()[deployment]);
    let changed = before.changed(&after);
    assert!(changed.iter().all(|path| path.starts_with("glance/")), "{changed:?}");
    assert!(before.files.keys().eq(after.files.keys()), "a file's name holds a hash");
}

#[test]
fn scaling_from_1_to_3_changes_no_pod_template_and_not_the_database() {
    let scaled = |replicas: u8| {
        let project = Project::full();
        for service in full_services() {
            project.spec(&format!("sizing: {{{service}: {{api: {{replicas: {replicas}}}}}}}"));
        }
        project.render()
    };
    let (one, three) = (scaled(1), scaled(3));
    for service in full_services() {
        assert_eq!(three.get("Deployment", &format!("cloud-{service}"))["spec"]["replicas"], 3);
    }
    assert_eq!(one.pod_templates(), three.pod_templates());
    assert_eq!(one.all("MariaDB"), three.all("MariaDB"));
}

#[test]
fn a_release_bump_leaves_what_makes_or_holds_a_secret_byte_identical() {
    let project = Project::full();
    let (before, after) = (project.render(), project.release("2026.2").render());
    let changed = before.changed(&after);
    assert!(changed.iter().any(|path| path == after.path("Deployment", "cloud-keystone")));
    for kind in ["Password", "PushSecret", "ExternalSecret", "VaultDynamicSecret", "Secret"] {
        assert!(before.has(kind), "{kind}");
        let file = format!("/{}-", kind.to_lowercase());
        assert!(!changed.iter().any(|path| path.contains(&file)), "{kind}: {changed:?}");
    }
}

#[test]
fn no_file_holds_the_version_of_forgec() {
    for (path, text) in Project::small().render().files {
        assert!(!text.contains(env!("CARGO_PKG_VERSION")), "{path}");
    }
}
