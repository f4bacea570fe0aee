//! The Markdown form, as a Markdown parser reads it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::json;

use super::landed;
use crate::support::{PLANE, Project};

const MARKUP: &str = "@octocat #1 ``` ` </details> <img src=x> [a](https://a.test) www.a.test **b** :tada: \\";

/// The text outside code. Panics on markup that forgec does not write itself, and on a fence that is left open.
fn prose(markdown: &str) -> String {
    let (mut prose, mut html, mut in_fence) = (String::new(), String::new(), false);
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_fence = true,
            Event::End(TagEnd::CodeBlock) => in_fence = false,
            Event::Text(text) if !in_fence => prose.push_str(&text),
            Event::Html(text) | Event::InlineHtml(text) => html.push_str(text.trim()),
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis) => panic!("{event:?} in:\n{markdown}"),
            _ => {}
        }
    }
    let details = if markdown.contains("\n<details>") { "<details><summary>Changes</summary></details>" } else { "" };
    assert_eq!(html, format!("<!-- forgec diff -->{details}"));
    prose
}

#[track_caller]
fn assert_inert(markdown: &str) {
    assert!(markdown.contains("@octocat"), "{markdown}");
    let prose = prose(markdown);
    assert!(!prose.contains(['@', '#', '<', '[', '*', '`']), "{prose}");
    assert!(!prose.contains("www.") && !prose.contains(":tada:"), "{prose}");
}

#[test]
fn text_from_a_spec_adds_no_markup_and_mentions_nobody() {
    let project = landed();
    let rules = json!({"policyOverrides": {"rules": {"@octocat": format!("role:{}", MARKUP.replace(' ', ""))}}, "extraConfig": {"DEFAULT": {"instance_format": MARKUP}}});
    project.edit(PLANE, &json!({"spec": {"services": {"keystone": rules}}}));
    let value = json!({"a": format!("{MARKUP}\n```\n@octocat\u{1b}[2J\r\n````\n")});
    let annotate = json!([{"op": "add", "path": "/spec/template/metadata/annotations", "value": value}]);
    project.patch("Deployment", "cloud-keystone", &annotate.to_string());
    assert_inert(&project.diff(&["--format=markdown"]));
    assert!(project.diff(&[]).contains("\\u{1b}[2J"));

    project.edit(PLANE, &json!({"spec": {MARKUP: 1, "openStackRelease": MARKUP}}));
    assert_inert(&project.run(&["diff", "--format=markdown"]).exits(1).stdout);
}

#[test]
fn a_hundred_upgraded_regions_fit_with_their_risks_first_and_say_what_is_left_out() {
    let project = Project::empty();
    let own_options = |index: usize| {
        let rules: Vec<_> =
            (0..12).map(|rule| format!("rule{rule}: 'role:{}'", format!("r{index}x").repeat(12))).collect();
        format!("      policyOverrides: {{rules: {{{}}}}}\n", rules.join(", "))
    };
    project.regions(100, "2026.1", |_| "      extraConfig: {}\n".into()).land().regions(100, "2026.2", own_options);
    let markdown = project.diff(&["--format=markdown"]);

    assert!((60_000..=65_536).contains(&markdown.len()), "{}", markdown.len());
    assert_eq!(markdown.matches("keystone 2026.1 → 2026.2: expand").count(), 1);
    assert!(markdown.find("**upgrade**").unwrap() < markdown.find("**rollout**").unwrap());
    assert!((1..=100).all(|index| markdown.contains(&format!("`region-{index}`"))));
    let left_out =
        prose(&markdown).split_once("left out to fit a comment:").unwrap().1.split_once('.').unwrap().0.to_owned();
    assert!(left_out.contains("Changes") && !left_out.contains("undone"), "{left_out}");
}
