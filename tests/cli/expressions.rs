//! Loops, splices and rules in a descriptor.

use serde_json::{Value, json};

use crate::own_service::{LEDGER, with_ledger};
use crate::support::{Project, pod_template};

const VALUES: &str = "values: {words: [a, b, a], pairs: [[x, 1], [z, 2]]}\n";

fn with_command(command: &str) -> Project {
    with_ledger(&(LEDGER.replace("workloads:\n", &format!("workloads:\n  worker: {{command: {command}}}\n")) + VALUES))
}

fn command(project: &Project) -> Value {
    pod_template(project.render().get("Deployment", "cloud-ledger-worker"))["spec"]["containers"][0]["command"].clone()
}

fn with_rule(rule: &str, values: &str) -> Project {
    with_ledger(&(LEDGER.replace("rules:\n", &format!("rules:\n  - {{field: unit, help: fix it, {rule}}}\n")) + values))
}

#[test]
fn a_splice_inserts_the_items_of_a_list() {
    let project = with_command("[run, {splice: words}, {splice: words, when: 'false'}, end]");
    assert_eq!(command(&project), json!(["run", "a", "b", "a", "end"]));
    with_command("[{splice: name}]").refused(&["descriptor"]).says("`splice` needs a list");
}

#[test]
fn a_loop_can_name_its_item_or_the_elements_of_its_item() {
    assert_eq!(
        command(&with_command("[{forEach: words, as: word, splice: '[word ~ index]'}]")),
        json!(["a0", "b1", "a2"])
    );
    let project = with_command("[{forEach: pairs, as: [key, number], splice: '[key ~ number]'}]");
    assert_eq!(command(&project), json!(["x1", "z2"]));
    let project = with_command("[{forEach: pairs, as: [only], splice: '[only]'}]");
    project.refused(&["descriptor"]).says("a name for each element");
}

#[test]
fn unique_by_keeps_the_first_of_equal_items_and_makes_a_rule_fire_for_the_others() {
    assert_eq!(command(&with_command("[{forEach: words, uniqueBy: item, splice: '[item]'}]")), json!(["a", "b"]));
    let project = with_rule("forEach: words, uniqueBy: item, error: '{{ item }} again at {{ index }}'", VALUES);
    project.refused(&["service-rule"]).says("a again at 2");
    with_rule("uniqueBy: item, error: twice", VALUES).refused(&["descriptor"]).says("add `forEach`");
}

#[test]
fn as_without_a_loop_is_an_ordinary_key() {
    let output = with_ledger(&LEDGER.replace("counting: {unit:", "counting: {as: sum, unit:")).render();
    assert_eq!(output.option("ledger", "counting", "as").unwrap(), "sum");
}

#[test]
fn a_rule_sees_the_descriptors_values_and_its_own() {
    let rule = "values: {count: '{{ words | length }}'}, when: count > 2, error: '{{ count }} words'";
    with_rule(rule, VALUES).refused(&["service-rule"]).says("3 words");
}

#[test]
fn a_value_that_fails_or_has_a_built_in_name_does_not_hide_a_rule() {
    let project = with_rule("error: 'in {{ namespace }}'", "values: {broken: '{{ missing }}', namespace: other}\n");
    project.refused(&["service-rule"]).says("in openstack");
}
