//! Kubernetes itself: a rendered object, the API server's rules for it, merge patches, and names that fit its limits.
//!
//! This layer knows no operator, and nothing of the spec.

pub mod digest;
mod fields;
pub mod kinds;
pub mod labels;
pub mod merge;
pub mod network_policy;
pub mod object;
pub mod references;
mod validation;

pub use fields::deserialize_strictly;
pub use kinds::{is_built_in, is_cluster_scoped, name_limit};
pub use validation::{quote_quantities, validate, validate_typed};

/// `None` for a value that is empty or false, which is then left out of the output.
pub fn non_empty<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}
