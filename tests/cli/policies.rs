//! Policy rules. `tests/images/test_policies.py` holds the grammar against oslo.policy itself.

use crate::support::Project;

fn keystone(rules: &str) -> Project {
    let project = Project::small();
    project.spec(&format!("services: {{keystone: {{policyOverrides: {{rules: {{{rules}}}}}}}}}"));
    project
}

#[test]
fn a_rule_that_would_deny_everyone_is_refused_and_an_empty_one_allows() {
    keystone("owner: '(role:a or role:b'").refused(&["invalid-policy"]).says("never closed");
    keystone("owner: admin").refused(&["invalid-policy"]).says("has no `:`");
    keystone("owner: 'rule:owner or role:a'").refused(&["invalid-policy"]).says("refers to itself");
    keystone("admin_required: 'rule:admin_or_owner'").refused(&["invalid-policy"]).says("refers to itself");
    keystone("owner: '(role:a)or(role:b)'").refused(&["invalid-policy"]).says("as one check");
    keystone("owner: 'user_id:%(user_id)d'").refused(&["invalid-policy"]).says("%(name)s");
    assert!(keystone("'identity:list_regions': ''").render().config("keystone").contains("identity:list_regions"));
}

#[test]
fn a_name_that_nothing_asks_gets_the_nearest_one() {
    keystone("'identity:get_usr': '@'").render().run.says("did you mean `identity:get_user`?");
    keystone("owner: 'rule:admin_requird'").render().run.says("did you mean `admin_required`?");
    let own_rule = keystone("auditor: 'role:auditor', 'identity:get_user': 'rule:auditor or rule:admin_required'");
    assert_eq!(own_rule.render().run.codes("warning"), [""; 0]);
}

#[test]
fn a_global_rule_need_only_mean_something_to_one_service() {
    let project = Project::small();
    project.spec("{services: {placement: {}}, globalPolicyOverrides: {rules: {'identity:get_user': 'rule:owner'}}}");
    assert_eq!(project.render().run.codes("warning"), [""; 0]);
    assert_eq!(
        project.spec("globalPolicyOverrides: {rules: {a: '@'}}").render().run.codes("warning"),
        ["unknown-rule"]
    );
}
