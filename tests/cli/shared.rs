//! What the services of a plane share, and so may contend for.

use crate::support::Project;

fn with_placement(change: &str) -> Project {
    let project = Project::small();
    project.spec("services: {placement: {}}").spec(change);
    project
}

fn routed(keystone: &str, placement: &str) -> Project {
    let route = |fields| format!("{{gateway: {{hostname: api.test, {fields}}}}}");
    with_placement(&format!("services: {{keystone: {}, placement: {}}}", route(keystone), route(placement)))
}

#[test]
fn keystone_cannot_have_the_schema_of_another_service_or_of_the_server() {
    let named = |name| with_placement(&format!("infrastructure: {{database: {{database: {name}}}}}"));
    named("placement").refused(&["conflict"]).says("belongs to placement").says("infrastructure.database.database");
    named("MySQL").refused(&["conflict"]).says("the server itself");
    named("glance").render();
    named("placement").spec("services: {placement: {dedicatedBackingServices: {database: {}}}}").render();
    Project::full().spec("infrastructure: {database: {database: nova_cell0}}").refused(&["conflict"]).says("to nova");
}

#[test]
fn the_administrator_cannot_have_the_name_of_a_service_user() {
    let named = |name| with_placement(&format!("korc: {{adminCredential: {{userName: {name}}}}}"));
    named("Placement").refused(&["conflict"]).says("placement logs in as").says("adminCredential.userName");
    named("glance").render();
}

#[test]
fn two_routes_cannot_take_the_same_requests() {
    let (all, one) = ("parentRef: {name: edge}", "parentRef: {name: edge, sectionName: a}");
    routed(all, all).refused(&["conflict"]).says("route of keystone").says("placement.gateway.hostname");
    routed(one, &format!("{all}, path: /")).refused(&["conflict"]);
    routed(one, "parentRef: {name: edge, sectionName: b}").render();
    routed(all, "parentRef: {name: edge, namespace: other}").render();
    assert_eq!(routed(&format!("{all}, path: /v3"), all).render().run.codes("warning"), [""; 0]);
}

#[test]
fn a_route_that_misses_the_public_url_draws_a_warning() {
    for path in ["/identity", "/v"] {
        let output = routed(&format!("parentRef: {{name: a}}, path: {path}"), "parentRef: {name: b}").render();
        output.run.says("clients are sent to https://api.test/v3").says("keystone.gateway.path");
    }
}

#[test]
fn a_server_has_a_name_that_its_operator_can_build_on() {
    let named = |class: &str, name: &str| {
        with_placement(&format!("infrastructure: {{{class}: {{clusterRef: {{name: {name}}}}}}}"))
    };
    for (class, budget) in [("database", 52), ("cache", 52), ("messaging", 45)] {
        named(class, &"n".repeat(budget)).render();
        let run = named(class, &"n".repeat(budget + 1)).refused(&["name-too-long"]);
        run.says(&format!("at most {budget}")).says(&format!("{class}.clusterRef.name"));
    }
    for (class, name) in
        [("database", "openstack-memcached-0"), ("messaging", "openstack-db-primary"), ("database", "cloud-placement")]
    {
        named(class, name).refused(&["conflict"]).says(&format!("both have the Service `{name}`"));
    }
}
