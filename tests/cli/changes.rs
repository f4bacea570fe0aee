//! Each field says what a change to it does to existing data, and `check` does what the field says.

use serde_json::{Value, json};

use crate::reference::listed;
use crate::support::{BACKUP, NODES, Project, Run, items, yaml};

const WHOLE: [&str; 6] = ["x-grows", "x-guarded", "x-safe", "x-selects", "x-unjudged", "x-warns"];

/// Adds the fields below `schema` that no annotation covers. `frozen` are those that a block around it lists.
fn unclassified(schema: &Value, path: &str, frozen: &[String], found: &mut Vec<String>) {
    let is_covered = WHOLE.iter().any(|annotation| schema.get(annotation).is_some())
        || schema["x-frozen"].is_string()
        || frozen.iter().any(|listed| listed == path)
        || path.ends_with(".retentionDays");
    // These are refused, have only one value, or describe the document and not the plane.
    let has_one_value = schema.get("const").is_some() || items(&schema["enum"]).len() == 1;
    let is_no_setting = schema["type"] == "null" || has_one_value || *schema == json!({});
    if is_covered || is_no_setting {
        return;
    }
    let listed = items(&schema["x-frozen"]["fields"]).iter().map(|field| format!("{path}.{}", field.as_str().unwrap()));
    let frozen: Vec<_> = frozen.iter().cloned().chain(listed).collect();
    match (schema["properties"].as_object(), schema.get("items")) {
        (Some(fields), _) => {
            fields.iter().for_each(|(name, field)| unclassified(field, &format!("{path}.{name}"), &frozen, found));
        }
        (None, Some(item)) => unclassified(item, path, &frozen, found),
        (None, None) => found.push(path.to_owned()),
    }
}

#[test]
fn every_field_of_every_kind_is_classified() {
    let mut found = Vec::new();
    for kind in listed("Kinds:") {
        let schema: Value = serde_json::from_str(&Project::empty().run(&["schema", &kind]).exits(0).stdout).unwrap();
        unclassified(&schema, &kind, &[], &mut found);
    }
    assert!(found.is_empty(), "give each of these an annotation from docs/checking.md:\n{}", found.join("\n"));

    let block =
        yaml("{properties: {a: {type: string}, b: {x-safe: true}, c: {items: {properties: {d: {type: string}}}}}}");
    unclassified(&block, "new", &[], &mut found);
    assert_eq!(found, ["new.a", "new.c.d"]);
}

fn codes(run: &Run) -> Vec<&str> {
    let all = [run.codes("error"), run.codes("warning")].concat();
    all.into_iter().filter(|code| *code != "service-advice").collect()
}

#[test]
fn a_change_of_the_planes_fields_draws_its_verdict() {
    let brownfield = |host| format!("infrastructure: {{database: {{host: {host}}}}}");
    for (before, after, verdict) in [
        ("sizing: {database: {storageSize: 100Gi}}", "sizing: {database: {storageSize: 1Ti}}", None),
        ("sizing: {database: {storageSize: 100Gi}}", "sizing: {database: {storageSize: 99Gi}}", Some("frozen")),
        ("infrastructure: {messaging: {replicas: 3}}", "infrastructure: {messaging: {replicas: 5}}", None),
        ("infrastructure: {messaging: {}}", "sizing: {messaging: {replicas: 1}}", Some("frozen")),
        ("{}", "sizing: {cache: {replicas: 1}}", None),
        ("{}", "korc: {adminCredential: {userName: root}}", Some("may-strand")),
        ("{}", "secretStoreRef: {name: mine}", Some("may-strand")),
        (&brownfield("a.test"), &brownfield("b.test"), Some("may-strand")),
    ] {
        let project = Project::small();
        project.spec(before).render();
        let run = project.spec(after).run(&["check"]);
        assert_eq!(codes(&run).into_iter().find(|code| *code != "no-effect"), verdict, "{after}: {}", run.stderr);
    }
}

#[test]
fn a_change_of_the_environments_fields_draws_its_verdict() {
    let database = |tag| format!("images: {{servers: {{database: 'mariadb:{tag}'}}}}");
    for (before, after, verdict) in [
        ("{}", &*database("11.4.5"), Some("frozen")),
        (&database("11.4.5"), &database("10.11.9-jammy"), Some("frozen")),
        (&database("11.4.5"), &database("11.4.2"), None),
        (&database("11.4.5"), &database("11"), None),
        (&database("11.4.5"), &database("lts"), Some("may-strand")),
        ("{}", "flux: {namespace: other}", Some("unconfirmed")),
        ("{}", "{flux: {namespace: other}, confirmChanges: [flux.namespace]}", None),
        ("{}", "confirmChanges: [flux.namespace]", Some("no-effect")),
        ("{}", "openBao: {kvMount: other}", Some("unconfirmed")),
        ("{}", "openBao: {address: 'https://bao.test'}", Some("may-strand")),
        (BACKUP, "backup: {s3: {bucket: other}}", Some("may-strand")),
    ] {
        let project = Project::small();
        project.settings(before).render();
        let run = project.settings(after).run(&["check"]);
        assert_eq!(codes(&run), Vec::from_iter(verdict), "{after}: {}", run.stderr);
    }
}

#[test]
fn a_backend_is_pointed_elsewhere_only_with_a_confirmation_and_a_new_name_does_not_hide_that() {
    let cinder = |path: &str, backup: &str| {
        let backend = |name: &str, path: &str| format!("{{name: {name}, type: NFS, nfs: {{server: s, path: {path}}}}}");
        format!(
            "services: {{cinder: {{backends: [{}], backupBackend: {}}}}}",
            backend("a", path),
            backend(&backup[1..], backup)
        )
    };
    let project = Project::small();
    project.spec("infrastructure: {messaging: {}}").spec(&cinder("/old", "/one")).render();

    project.spec(&cinder("/old", "/two")).refused(&["unconfirmed"]).says("`cinder.backupBackend.nfs.path`");
    project.spec(&cinder("/new", "/one")).refused(&["unconfirmed"]).says("`cinder.backends[a].nfs.path`");
    project.settings("confirmChanges: ['cinder.backends[a].nfs.path']").render();
}

#[test]
fn a_pool_may_gain_nodes_but_loses_them_or_changes_its_disks_only_with_a_confirmation() {
    let project = Project::full();
    let set = |spec: &str| {
        let pool = "apiVersion: nova.openstack.c5c3.io/v1alpha1\nkind: NovaCompute\nmetadata: {name: more}";
        project
            .write("environments/test/pool.yaml", format!("{pool}\nspec: {{novaRef: {{name: cloud-nova}}, {spec}}}"));
        project.run(&["check"])
    };
    set("nodeSelector: {a: b, c: d}").exits(0);
    project.render();

    set("nodeSelector: {a: b}").exits(0);
    for spec in
        ["nodeSelector: {a: b, c: d, e: f}", "nodeSelector: {a: x}", "nodeSelector: {a: b}, libvirt: {imagesType: raw}"]
    {
        assert_eq!(set(spec).codes("error"), ["unconfirmed"], "{spec}");
    }
}

#[test]
fn a_domains_name_is_frozen_also_in_a_lock_of_the_first_release() {
    let project = Project::small();
    let set = |domain: &str| {
        let ldap = "{url: 'ldaps://l.test', suffix: dc=x, bindCredentialsSecretRef: {name: b}, users: {treeDN: ou=p}}";
        let head =
            "apiVersion: keystone.openstack.c5c3.io/v1alpha1\nkind: KeystoneIdentityBackend\nmetadata: {name: d}";
        let spec =
            format!("{{keystoneRef: {{name: cloud-keystone}}, type: LDAP, domain: {{name: {domain}}}, ldap: {ldap}}}");
        project.write(NODES, format!("{head}\nspec: {spec}"))
    };
    let lock = set("staff").render().files["forgec.lock"].clone();
    set("people").refused(&["frozen"]);

    assert!(lock.contains("domain.name"));
    project.write("out/test/forgec.lock", lock.replace("domain.", "domain[staff].")).refused(&["frozen"]);
}

#[test]
fn two_documents_cannot_manage_one_user_or_one_row_of_the_catalog() {
    for block in ["account: {userName: NAME, project: {name: p}}", "catalog: {serviceType: t, serviceName: NAME}"] {
        let project = Project::small();
        let set = |document: &str, name: &str| {
            let head = format!("apiVersion: c5c3.io/v1alpha1\nkind: KeystoneService\nmetadata: {{name: {document}}}");
            let spec = format!("{{controlPlaneRef: {{name: cloud}}, {}}}", block.replace("NAME", name));
            project.write(&format!("environments/test/{document}.yaml"), format!("{head}\nspec: {spec}"))
        };
        set("x", "billing");
        set("y", "Billing").refused(&["conflict"]).says("environments/test/y.yaml").says("both manage");
        set("y", "rating").render();
    }
}

#[test]
fn no_patch_lets_flux_prune_or_overwrite_what_holds_data() {
    let patch = |kind: &str, text: &str| format!("patches: [{{target: {{kind: {kind}}}, patch: {text:?}}}]");
    let replacing = "[{op: add, path: /metadata/annotations, value: {team: cloud}}]";
    for kind in ["Namespace", "MariaDB", "Database", "Secret"] {
        Project::small().settings(&patch(kind, replacing)).refused(&["patch"]).says("prune: disabled");
        Project::small().settings(&patch(kind, "metadata: {annotations: {team: cloud}}")).render();
    }
    let overwriting = "metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: null}}";
    Project::small().settings(&patch("Secret", overwriting)).refused(&["patch"]).says("IfNotPresent");
}
