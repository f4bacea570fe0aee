//! Machine-readable diagnostics: JSON, and annotations for GitHub Actions.

use serde_json::{Value, json};

use super::{Diagnostic, Severity};

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Diagnostic {
    pub fn json(&self) -> Value {
        let (line, column) = self.place.span.position();
        json!({
            "severity": self.code.severity().name(),
            "code": self.code.name(),
            "message": self.message,
            "field": self.place.field.to_string(),
            "file": self.place.span.source.path,
            "line": line,
            "column": column,
            "help": self.help,
        })
    }

    /// The diagnostic as a GitHub Actions workflow command. GitHub resolves paths from the repository's root, so
    /// `prefix` is the path from there to the project.
    pub fn github(&self, prefix: &str) -> String {
        let escape_data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let escape_property = |text: &str| escape_data(text).replace(':', "%3A").replace(',', "%2C");
        let (span, field) = (&self.place.span, self.place.field.to_string());
        let (line, column) = span.position();
        let field_line = if field.is_empty() { field } else { format!("\nat {field}") };
        format!(
            "::{} file={},line={line},col={column},endColumn={},title={}::{}",
            self.code.severity().name(),
            escape_property(&format!("{prefix}{}", span.source.path)),
            column + span.text().chars().count(),
            self.code.name(),
            escape_data(&format!("{}{field_line}\nhelp: {}", self.message, self.help)),
        )
    }
}
