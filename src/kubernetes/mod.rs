//! General Kubernetes support: rendered objects, the API server's validation rules, merge patches, and name limits.
//!
//! This layer knows nothing about operators or the spec.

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

/// Returns `None` for a value that is empty, so that it is left out of the output.
pub fn non_empty<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}
