//! Formats diagnostics for a terminal.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity};

impl Diagnostic {
    /// The diagnostic with ANSI colours. The output stream removes them if colours are turned off.
    pub fn styled(&self) -> String {
        let span = &self.place.span;
        let field = self.place.field.to_string();
        let level = match self.code.severity() {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(&self.message).id(self.code.name());
        let group = if self.place.private || span.source.text.is_empty() {
            let (line, column) = span.position();
            title
                .element(Origin::path(&span.source.path).line(line).char_column(column))
                .elements((!field.is_empty()).then(|| Level::NOTE.message(format!("at {field}"))))
        } else {
            let mark = AnnotationKind::Primary.span(span.range.clone()).label(&field);
            title.element(Snippet::source(&span.source.text).path(&span.source.path).annotation(mark))
        };
        Renderer::styled().render(&[group.element(Level::HELP.message(&self.help))])
    }
}
