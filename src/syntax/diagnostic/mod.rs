//! Diagnostics, which say what is wrong with the input, where it is, and how to fix it.

mod code;
mod machine;
mod print;
pub mod secret;

pub use code::{Code, Severity};

use rayon::prelude::*;

use crate::syntax::field::Field;
use crate::syntax::source::Span;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: Code,
    pub place: Place,
    pub message: String,
    pub help: String,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub span: Span,
    pub field: Field,
    /// The source line may contain a secret, so it is not shown.
    pub private: bool,
    /// This field already has an error. Further diagnostics would only be caused by that error, so they are dropped.
    pub already_reported: bool,
}

/// Collects diagnostics, so that one run reports every problem.
#[derive(Clone, Debug, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}

impl Place {
    pub fn new(span: &Span, field: &Field) -> Self {
        Self { span: span.clone(), field: field.clone(), private: false, already_reported: false }
    }

    pub fn private(self) -> Self {
        Self { private: true, ..self }
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self::new(&span, &Field::default())
    }
}

impl Report {
    pub fn add(&mut self, code: Code, place: impl Into<Place>, message: impl Into<String>, help: impl Into<String>) {
        self.push(Diagnostic { code, place: place.into(), message: message.into(), help: help.into() });
    }

    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        if !diagnostic.place.already_reported {
            diagnostic.mask();
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn append(&mut self, other: Self) {
        self.diagnostics.extend(other.diagnostics);
    }

    /// Runs `work` for each item on all cores. The results and the diagnostics keep the order of the items.
    pub fn in_parallel<Item: Sync, T: Send>(
        &mut self,
        items: &[Item],
        work: impl Fn(&Item, &mut Self) -> T + Sync,
    ) -> Vec<T> {
        let with_own_report = |item| {
            let mut report = Self::default();
            (work(item, &mut report), report)
        };
        let (results, reports): (Vec<_>, Vec<_>) = items.par_iter().map(with_own_report).unzip();
        for report in reports {
            self.append(report);
        }
        results
    }

    /// Adds the environment's name to each diagnostic in a file that the environment inherits from a base.
    pub fn note_inheriting_environment(&mut self, environment: &str, is_inherited: impl Fn(&str) -> bool) {
        for diagnostic in
            self.diagnostics.iter_mut().filter(|diagnostic| is_inherited(&diagnostic.place.span.source.path))
        {
            diagnostic.help +=
                &format!("\nthe environment `{environment}` inherits this, and other environments may too");
        }
    }

    pub fn has(&self, code: Code) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.code == code)
    }

    pub fn error_count(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// The diagnostics, sorted by file and position, without duplicates.
    pub fn sorted(&self) -> Vec<&Diagnostic> {
        fn key(diagnostic: &Diagnostic) -> (&str, usize, &str) {
            let span = &diagnostic.place.span;
            (&span.source.path, span.range.start, &diagnostic.message)
        }
        let mut sorted: Vec<_> = self.diagnostics.iter().collect();
        sorted.sort_by_key(|diagnostic| key(diagnostic));
        sorted.dedup_by_key(|diagnostic| key(diagnostic));
        sorted
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let is_near = |distance: usize, name: &str| !word.is_empty() && distance <= name.len().div_ceil(3);
    let length = word.chars().count();
    let of_similar_length = candidates.into_iter().filter(|name| is_near(length.abs_diff(name.chars().count()), name));
    let distances = of_similar_length.map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    distances.filter(|(distance, name)| is_near(*distance, name)).min().map(|(_, name)| name)
}

/// A help text: "did you mean …?" if a candidate is similar to `word`, and otherwise a list of all candidates.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    if let Some(name) = nearest(word, candidates.clone()) {
        return format!("did you mean `{name}`?");
    }
    let names: Vec<_> = candidates.into_iter().map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "remove it".to_owned() } else { format!("use one of {}", names.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_word_gets_the_nearest_candidate() {
        assert_eq!(suggest("regoin", ["replicas", "region"]), "did you mean `region`?");
    }

    #[test]
    fn an_unrelated_word_gets_all_candidates() {
        assert_eq!(suggest("x", ["replicas", "region"]), "use one of `replicas`, `region`");
    }
}
