//! Predicts which changes Flux cannot or will not apply.

use super::is_applied;
use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::fields::FieldChange;
use crate::diff::pair::Pair;
use crate::diff::words::{code, listed, phrase};
use crate::kubernetes::object::Object;
use crate::platform::{flux, kinds};
use crate::syntax::scalar::quantity;

pub fn effect(sides: &Sides, pair: &Pair) -> Option<Effect> {
    let new = pair.after().filter(|new| pair.before().is_none_or(|old| old.body != new.body))?;
    let reason = if let Some(owner) = sides.new.owner(new).filter(|owner| owner.body["spec"]["suspend"] == true) {
        format!("is not applied while the Kustomization {} is suspended", code(owner.name()))
    } else if !is_applied(pair) {
        "is not applied: an annotation tells Flux to leave it as it is".to_owned()
    } else {
        let fields = immutable_changes(pair).filter(|_| !is_forced(sides, new))?;
        format!("cannot change in place, and stops its Flux stage until it is deleted by hand: {fields}")
    };
    Some(Effect::new(Kind::Blocked, Subject::of(new), reason))
}

/// Describes the changes that the cluster refuses to make to an existing object.
pub fn immutable_changes(pair: &Pair) -> Option<String> {
    let old = pair.before().filter(|_| pair.created().is_none())?;
    let refused = pair.fields().iter().filter(|change| is_immutable(old, change));
    Some(listed(refused.map(|change| phrase(&change.path, change)), 3)).filter(|words| !words.is_empty())
}

/// Whether Flux deletes the object and creates it again when an immutable field changes.
fn is_forced(sides: &Sides, object: &Object) -> bool {
    flux::policy(object, "force") == "enabled"
        || sides.new.owner(object).is_some_and(|owner| owner.body["spec"]["force"] == true)
}

fn is_immutable(old: &Object, change: &FieldChange) -> bool {
    let [before, after] = [&change.before, &change.after].map(|size| quantity::parse(size.as_deref()?).ok());
    let shrinks_volume = kinds::volume_size_field(old) == Some(&change.path) && after < before;
    shrinks_volume || kinds::immutable_fields(old).iter().any(|path| change.is_in(path))
}
