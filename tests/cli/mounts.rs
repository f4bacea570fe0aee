//! `extraMounts`.

use serde_json::Value;

use crate::support::{Output, Project, items, pod_template, text, yaml};

fn keystone(mounts: &str) -> Project {
    let project = Project::small();
    project.spec(&format!("services: {{keystone: {{extraMounts: [{mounts}]}}}}"));
    project
}

/// The mount at `path` of the first container of `object`, and its volume.
fn mounted<'a>(object: &'a Value, path: &str) -> Option<(&'a Value, &'a Value)> {
    let pod = &pod_template(object)["spec"];
    let mount = items(&pod["containers"][0]["volumeMounts"]).iter().find(|mount| mount["mountPath"] == path)?;
    Some((mount, items(&pod["volumes"]).iter().find(|volume| volume["name"] == mount["name"])?))
}

fn files_of<'a>(output: &'a Output, path: &str) -> &'a Value {
    let (_, volume) = mounted(output.get("Deployment", "cloud-keystone"), path).unwrap();
    let name = &items(&volume["projected"]["sources"]).last().unwrap()["configMap"]["name"];
    output.all("ConfigMap").into_iter().find(|config_map| config_map["metadata"]["name"] == *name).unwrap()
}

#[test]
fn a_file_or_a_folder_of_the_project_is_copied_byte_for_byte_and_a_change_restarts_the_pods() {
    let project = keystone("{path: /etc/logo.png, from: logo.png}, {path: /etc/corp/, from: ../../corp}");
    project
        .write("environments/test/logo.png", b"\x89PNG\r\n")
        .write("corp/a/b.yaml", "on: ${x}\n")
        .write("corp/c", "\r\n");
    let output = project.render();
    assert_eq!(output.run.codes("warning"), [""; 0]);
    assert_eq!(files_of(&output, "/etc/logo.png")["binaryData"], yaml("{logo.png: iVBORw0K}"));
    let folder = files_of(&output, "/etc/corp");
    assert_eq!(folder["data"].as_object().unwrap().values().map(text).collect::<Vec<_>>(), ["on: ${x}\n"]);
    assert_eq!(folder["binaryData"], yaml("{c: DQo=}"));

    let changed = project.write("corp/c", "d").render().changed(&output);
    assert!(changed.contains(&output.path("Deployment", "cloud-keystone").to_owned()));
}

#[test]
fn a_yaml_file_that_is_mounted_is_no_document() {
    let project = keystone("{path: /etc/rules.yaml, from: rules.yaml}");
    assert_eq!(
        files_of(&project.write("environments/test/rules.yaml", "a: b").render(), "/etc/rules.yaml")["data"]["rules.yaml"],
        "a: b"
    );
}

#[test]
fn a_file_inside_the_config_directory_joins_that_volume() {
    let output = keystone("{path: /etc/keystone/keystone.conf.d/page.html, text: hello}").render();
    assert_eq!(files_of(&output, "/etc/keystone/keystone.conf.d")["data"]["page.html"], "hello");
    let (_, volume) = mounted(output.get("Deployment", "cloud-keystone"), "/etc/keystone/keystone.conf.d").unwrap();
    assert_eq!(
        volume["projected"]["sources"][0]["configMap"]["name"],
        output.get("ConfigMap", "cloud-keystone-config")["metadata"]["name"]
    );
}

#[test]
fn jobs_get_a_mount_unless_it_names_workloads() {
    let claim = "{path: /data, volume: {persistentVolumeClaim: {claimName: a}}, workloads: [api]}";
    let output = keystone(&format!("{{path: /etc/ca.crt, secretKeyRef: {{name: corp, key: ca}}}}, {claim}")).render();
    let (api, job) = (output.get("Deployment", "cloud-keystone"), output.get("Job", "cloud-keystone-db-sync"));
    assert_eq!(mounted(job, "/etc/ca.crt").unwrap().0["subPath"], "ca.crt");
    assert_eq!(mounted(api, "/data").unwrap().1["persistentVolumeClaim"]["claimName"], "a");
    assert!(mounted(job, "/data").is_none() && output.files["README.md"].contains("corp"));
}

#[test]
fn a_mount_that_cannot_work_is_refused() {
    for (mount, code, words) in [
        ("{path: /a}", "conflict", "exactly one source"),
        ("{path: a, text: b}", "invalid-value", "absolute path"),
        ("{path: /a, from: absent}", "invalid-value", "cannot read"),
        ("{path: /a, from: ../../../a}", "invalid-value", "outside the project"),
        ("{path: /a, volume: {emptydir: {}}}", "invalid-value", "is not a field"),
        ("{path: /a, text: b, workloads: [apj]}", "invalid-value", "did you mean `api`?"),
        ("{path: /a, text: b}, {path: /a/, text: c}", "conflict", "an earlier mount"),
        ("{path: /a, text: b}, {path: /a/b, text: c}", "conflict", "below a file"),
        ("{path: /etc/keystone/keystone.conf, text: b}", "conflict", "would read options"),
        ("{path: /etc/keystone/fernet-keys/0, text: b}", "service-rule", "one of its keys"),
        ("{path: /a, text: \"[client.a]\\n\\tkey = AQAb==\\n\"}", "secret-option", "secretKeyRef"),
        ("{path: /tmp, volume: {emptyDir: {}}}", "conflict", "a volume at this path"),
        ("{path: /etc/keystone/keystone.conf.d/keystone.conf, text: b}", "conflict", "forgec writes this file"),
        ("{path: /etc/keystone/keystone.conf.d/z.conf, text: b}", "conflict", "would read options"),
        ("{path: /a, text: '-----BEGIN EC PRIVATE KEY-----'}", "secret-option", "secretKeyRef"),
    ] {
        keystone(mount).refused(&[code]).says(words);
    }
}
