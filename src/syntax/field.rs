//! Paths to fields, in CobaltCore's notation: `spec.services.glance.backends[0].name`.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Field(Vec<Segment>);

#[derive(Clone, Debug)]
struct Segment {
    name: Arc<str>,
    /// List indexes and user-defined keys are shown in brackets.
    bracketed: bool,
}

impl Field {
    /// Appends a path such as `backends[0].name`. The path is split at dots and brackets, so it must not contain a
    /// user-defined key.
    pub fn join(&self, path: &str) -> Self {
        let mut field = self.clone();
        for part in path.split(['.', '[']).filter(|part| !part.is_empty()) {
            field.0.push(Segment { name: part.trim_end_matches(']').into(), bracketed: part.ends_with(']') });
        }
        field
    }

    pub fn property(&self, name: &str) -> Self {
        self.with(name, false)
    }

    pub fn entry(&self, key: impl ToString) -> Self {
        self.with(&key.to_string(), true)
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(|segment| &*segment.name)
    }

    /// Whether the two fields are equal, or one contains the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.names().zip(other.names()).all(|(name, other_name)| name == other_name)
    }

    fn with(&self, name: &str, bracketed: bool) -> Self {
        Self(self.0.iter().cloned().chain([Segment { name: name.into(), bracketed }]).collect())
    }
}

impl From<&str> for Field {
    fn from(path: &str) -> Self {
        Self::default().join(path)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, Segment { name, bracketed }) in self.0.iter().enumerate() {
            match (bracketed, index) {
                (true, _) => write!(out, "[{}]", name.escape_debug())?,
                (false, 0) => write!(out, "{}", name.escape_debug())?,
                (false, _) => write!(out, ".{}", name.escape_debug())?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_split_at_dots_and_brackets() {
        let field = Field::from("backends[0].name");
        assert_eq!(field.names().collect::<Vec<_>>(), ["backends", "0", "name"]);
        assert_eq!(field.to_string(), "backends[0].name");
    }
}
