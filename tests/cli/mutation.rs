//! No input makes the program panic. Each node of each kind of input is given a value that does not belong there.
//!
//! The choice is seeded. `FORGEC_MUTATION_SEED` picks another.

use serde_json::{Value, json};

use crate::own_service::{FIELDS, LEDGER, with_ledger};
use crate::support::{PLANE, Project, SETTINGS, SMALL, repository_file, yaml};

const STRANGERS: &str =
    r#"[null, true, 0, -1, 3, 1.5, 4294967296, "", text, "é\n{{", [], [3], [[]], [{}], {}, {a: 3}, {a: {a: []}}]"#;

/// A linear congruential generator, which is random enough to pick from a list.
struct Dice(u64);

impl Dice {
    fn new() -> Self {
        Self(std::env::var("FORGEC_MUTATION_SEED").map_or(1, |seed| seed.parse().unwrap()))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn stranger(&mut self) -> Value {
        let mut all: Vec<Value> = serde_json::from_value(yaml(STRANGERS)).unwrap();
        all.swap_remove(self.below(all.len()))
    }
}

/// The JSON pointer of `value`, and of everything in it down to `depth`.
fn pointers(value: &Value, depth: usize) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(map) if depth > 0 => map.iter().map(|(key, child)| (key.replace('/', "~1"), child)).collect(),
        Value::Array(items) if depth > 0 => {
            items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    let below =
        |(key, child): (String, _)| pointers(child, depth - 1).into_iter().map(move |rest| format!("/{key}{rest}"));
    [String::new()].into_iter().chain(children.into_iter().flat_map(below)).collect()
}

/// The program either finds drift, having compiled the input, or says what is wrong with it.
fn survives(project: &Project, what: &str) {
    let run = project.run(&["render", "--check"]);
    let explained = run.stderr.contains("out/ differs") || !run.codes("error").is_empty();
    assert!(run.status == Some(1) && explained, "{what}\n{}", run.stderr);
}

fn mutate_each_node(project: &Project, path: &str, text: &str) {
    let (original, mut dice) = (yaml(text), Dice::new());
    for pointer in pointers(&original, usize::MAX) {
        let (mut document, stranger) = (original.clone(), dice.stranger());
        let what = format!("{path}: {pointer} = {stranger}");
        *document.pointer_mut(&pointer).unwrap() = stranger;
        survives(project.write(path, format!("{document:#}")), &what);
    }
    project.write(path, text);
}

#[test]
fn a_wrong_value_anywhere_in_the_plane_causes_no_panic() {
    let project = Project::core();
    mutate_each_node(&project, PLANE, &project.read(PLANE));
}

#[test]
fn a_wrong_value_anywhere_in_the_environment_causes_no_panic() {
    let project = Project::small();
    project.write(SETTINGS, repository_file("environments/production/environment.yaml"));
    project.settings(
        "upgrade: {rollback: {from: '2026.2', to: '2026.1'}, services: {keystone: {pin: '2026.1', rerun: 1}}}",
    );
    mutate_each_node(&project, SETTINGS, &project.read(SETTINGS));
}

#[test]
fn a_wrong_value_anywhere_in_a_service_folder_causes_no_panic() {
    let project = with_ledger(LEDGER);
    mutate_each_node(&project, "services/ledger/service.yaml", LEDGER);
    mutate_each_node(&project, "services/ledger/fields.yaml", FIELDS);
}

#[test]
fn a_patch_that_puts_a_wrong_value_into_any_kind_causes_no_panic() {
    let (output, project, mut dice) = (Project::small().render(), Project::small(), Dice::new());
    let by_kind: std::collections::BTreeMap<_, _> =
        output.objects.values().map(|object| (object["kind"].to_string(), object)).collect();
    for object in by_kind.values() {
        let pointers = pointers(object, 4);
        for _ in 0..3 {
            let operation =
                json!([{"op": "add", "path": pointers[dice.below(pointers.len())], "value": dice.stranger()}]);
            let patch = json!({"target": {"kind": object["kind"]}, "patch": operation.to_string()});
            survives(project.edit(SETTINGS, &json!({"spec": {"patches": [patch]}})), &patch.to_string());
        }
    }
}

#[test]
fn a_block_of_the_wrong_type_is_one_error() {
    for change in ["spec: 3", "metadata: []", "spec: {services: text}", "spec: {services: {keystone: [a]}}"] {
        Project::small().edit(PLANE, &yaml(change)).refused(&["invalid-value"]).says("expected a block of fields");
    }
}

#[test]
fn a_stray_character_or_an_early_end_causes_no_panic() {
    const STRAYS: [&str; 14] =
        ["\0", "\t", "\r", "\u{feff}", "😀", "'", "[", "&a ", "*a", "!a ", "? ", "|", "<<: ", "\n---\n"];
    let (project, mut dice) = (Project::small(), Dice::new());
    for stray in STRAYS {
        let (head, tail) = SMALL.split_at(dice.below(SMALL.len()));
        for text in [format!("{head}{stray}{tail}"), format!("{head}{stray}")] {
            survives(project.write(PLANE, &text), &text);
        }
    }
}
