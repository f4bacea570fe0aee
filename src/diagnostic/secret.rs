//! Guesses at where a secret was typed by mistake. Diagnostics end up in CI logs, so they must not repeat it.
#![expect(clippy::expect_used, reason = "the patterns are constant")]

use std::sync::LazyLock;

use regex::Regex;

/// Whether `text` has `user:password@`. No URL parser is asked, since a password may hold what makes it fail.
pub fn holds_login(text: &str) -> bool {
    text.split_whitespace().any(|word| word.rsplit_once('@').is_some_and(|(before, _)| before.contains(':')))
}

/// Whether `line` has a login, or gives a value to a name that sounds like a secret's.
pub fn may_hold_secret(line: &str) -> bool {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?-u)(passw(or)?d|secret(_id)?|token|[_-]key|connection)["']?\s*[:=]\s*[!-z|]"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    // A pattern that ignores case takes several times as long to compile.
    holds_login(line) || ASSIGNMENT.is_match(&line.to_ascii_lowercase())
}

/// Whether `text`, which need not be valid YAML, has a Kubernetes Secret in it.
pub fn mentions_secret_object(text: &str) -> bool {
    static KIND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)kind["']?\s*:\s*["']?Secret\b|stringData"#).expect("a valid pattern"));
    KIND.is_match(text)
}
