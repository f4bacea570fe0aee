//! One snapshot for each diagnostic code, holding the input and the exact message.

use crate::reference::listed;
use crate::support::{PLANE, Project};

/// A case's text is appended to this, so it starts inside Keystone's block.
const START: &str = "\
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: '2026.1'
  services:
    keystone:
      extraConfig:
";
const SETTINGS: &str = "---\napiVersion: forgec.dev/v1alpha1\nkind: Environment\nspec:\n";
const BACKUP: &str = "  backup: {s3: {endpoint: 'https://s3.test', bucket: b, credentialsSecretRef: {name: s3}}}";

/// The plane as it was last rendered, if that matters, and then the files of the change.
type Case = (Option<String>, Vec<(&'static str, Vec<u8>)>);

fn with(lines: &str) -> String {
    format!("{START}{lines}\n")
}

fn at(release: &str, lines: &str) -> String {
    with(lines).replace("2026.1'", &format!("{release}'"))
}

fn new(plane: String) -> Case {
    (None, vec![(PLANE, plane.into())])
}

fn change(before: String, after: String) -> Case {
    (Some(before), new(after).1)
}

fn beside(plane: String, path: &'static str, text: &str) -> Case {
    (None, vec![(PLANE, plane.into()), (path, text.into())])
}

fn case(code: &str) -> Case {
    const LOCK: &str = "out/test/forgec.lock";
    let glance = |name: &str| {
        let s3 = "{endpoint: 'https://s3.test', bucket: b, credentialsSecretRef: {name: s3}}";
        with(&format!("    glance:\n      backends:\n        - {{name: {name}, type: S3, isDefault: true, s3: {s3}}}"))
    };
    let trusts = |days: u32| with(&format!("      trustFlush: {{retentionDays: {days}}}"));
    let patched = "      image: {repository: registry.test/keystone, tag: 2026.1-p1}";
    match code {
        "encoding" => (None, vec![(PLANE, [START.as_bytes(), b"# caf\xe9\n"].concat())]),
        "syntax" => new(with("\treplicas: 2")),
        "document" => new(START.replace("ControlPlane", "Controlplane")),
        "extends" => new(with(&format!("{SETTINGS}  extends: ../test"))),
        "step-skipped" => {
            change(with("  infrastructure: {messaging: {logins: Shared}}"), with("  infrastructure: {messaging: {}}"))
        }
        "region" => new(START.replace("extraConfig:", "sharedFrom: elsewhere")),
        "platform" => new(with(&format!("{SETTINGS}  platform: {{sharedFrom: elsewhere}}"))),
        "region-order" => {
            let published = "      publicEndpoint: https://identity.test";
            let region = at("2026.2", "  region: second").replace(
                "extraConfig:",
                "sharedFrom: first\n    placement: {publicEndpoint: 'https://placement.test'}",
            );
            let bao = |mount: &str| {
                format!("{SETTINGS}  openBao: {{address: 'https://bao.test', kvMount: {mount}, authMount: {mount}}}\n")
            };
            let first = with(&format!("{published}\n      sharedWith: [test]")) + &bao("first");
            beside(region + &bao("second"), "environments/first/plane.yaml", &first)
        }
        "other-version" => new(with(&format!("{SETTINGS}  forgecVersion: 0.0.1"))),
        "foreign-document" => new(with("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}}")),
        "unread-file" => beside(with(""), "environments/test/more.json", r#"{"kind": "Environment"}"#),
        "limit" => new(with("      policyOverrides: {rules: {owner: &a 'role:LONG', service_role: *a}}")),
        "unconfirmed" => change(with(""), with(&format!("{SETTINGS}  flux: {{namespace: other}}"))),
        "may-strand" => change(with(""), with(&format!("{SETTINGS}  openBao: {{address: 'https://bao.test'}}"))),
        "new-plane" => change(with(""), with("").replace("cloud", "other")),
        "unknown-field" => new(with("      rotationIntervall: 24h")),
        "missing-field" => new(with("      gateway: {hostname: keystone.test}")),
        "invalid-value" => new(at("2026.10", "")),
        "unsupported" => new(with("---\n{apiVersion: c5c3.io/v1alpha1, kind: SecretAggregate, metadata: {name: a}}")),
        "deprecated" => new(with("      replicas: 2")),
        "no-effect" => new(with("    placement:")),
        "conflict" => new(with("      image: {repository: registry.test/keystone}")),
        "missing-service" => new(START.replace("keystone", "placement")),
        "service-rule" => new(with("      rotationInterval: 24h\n      fernet: {maxActiveKeys: 3}")),
        "service-advice" => new(with("    barbican:\n      secretStore: {dedicated: {}}")),
        "release-too-old" => new(at("2025.2", "")),
        "release-below-floor" => {
            let lock = "format: 1\nname: cloud\nnamespace: openstack\nrelease: '2025.2'\n\
                        services: {keystone: {release: '2025.2', stages: []}}\n";
            beside(at("2025.2", ""), LOCK, lock)
        }
        "release-unknown" => new(at("2031.1", "")),
        "protected-option" => new(with("        database: {connection: 'sqlite://'}")),
        "overridden-option" => new(with("        cache: {enabled: false}")),
        "unknown-option" => new(with("        token: {expiraton: 7200}")),
        "invalid-option" => new(with("        token: {expiration: soon}")),
        "deprecated-option" => new(with("        token: {revocation_cache_time: 60}")),
        "secret-option" => new(with("        ldap: {password: example}")),
        "single-value" => new(with("        DEFAULT: {notification_opt_out: '[identity.user.created]'}")),
        "invalid-policy" => {
            new(with("      policyOverrides: {rules: {'identity:get_user': (role:admin or role:reader}}"))
        }
        "unknown-rule" => new(with("      policyOverrides: {rules: {'identity:get_usr': 'role:admin'}}")),
        "unchecked-options" => {
            new(with("        token: {expiration: 7200}\n      image: {repository: registry.test/keystone, tag: main}"))
        }
        "name-too-long" => new(START.replace("cloud", "the-cloud-of-the-northern-region")),
        "too-many-connections" => new(with(&format!("{SETTINGS}  database: {{maxConnections: 10}}"))),
        "patch" => {
            new(with(&format!("{SETTINGS}  patches:\n    - {{target: {{kind: Deploymnet}}, patch: 'spec: {{}}'}}")))
        }
        "descriptor" => beside(with("    ledger: {}"), "services/ledger/fields.yaml", "properties: {}\n"),
        "lock" => beside(with(""), LOCK, "format: 99\n"),
        "downgrade" => change(at("2026.2", ""), with("")),
        "skipped-release" => change(with(""), at("2027.1", "")),
        "frozen" => change(with(""), with("  region: north")),
        "dropped" => change(with("    placement: {}"), with("")),
        "store-removed" => change(glance("old"), glance("new")),
        "retention-shrinks" => change(trusts(30), trusts(7)),
        "image-holds-release" => change(with(patched), at("2026.2", patched)),
        "namespace-claimed" => {
            beside(with(&format!("{SETTINGS}  cluster: north")), "environments/north/plane.yaml", START)
        }
        "shared-store" => {
            let plane = with(&format!("{SETTINGS}  openBao: {{address: 'https://openbao.example.com'}}"));
            beside(plane.clone(), "environments/north/plane.yaml", &plane)
        }
        "flux-path" => new(with(&format!("{SETTINGS}  flux: {{path: clouds}}"))),
        "graph-change" => change(with(""), at("2026.2", &format!("{SETTINGS}{BACKUP}"))),
        "no-backup" => change(with(""), at("2026.2", "")),
        _ => panic!("the code `{code}` needs a case here"),
    }
}

#[test]
fn each_code_has_its_pinned_message() {
    for code in listed("Codes:") {
        let (project, (before, files), mut shown) = (Project::empty(), case(&code), String::new());
        if let Some(before) = before {
            project.write(PLANE, &before).render();
            shown += &format!("=== {PLANE}, as last rendered\n{}\n\n", before.trim_end());
        }
        for (path, bytes) in files {
            // The snapshot shows this word in place of the text.
            let text = str::from_utf8(&bytes).map(|text| text.replace("LONG", &"x".repeat(600_000)));
            project.write(path, text.map_or_else(|_| bytes.clone(), String::into_bytes));
            shown += &format!("=== {path}\n{}\n\n", String::from_utf8_lossy(&bytes).trim_end());
        }
        if code == "flux-path" {
            project.commit();
        }
        let run = project.run(&["check"]);
        run.says(&format!("[{code}]: "));
        insta::with_settings!({snapshot_path => "snapshots/codes", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(&*code, format!("{shown}=== forgec check\n{}", run.stderr));
        });
    }
}
