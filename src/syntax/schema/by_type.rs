//! A cache with one value for each type. It is needed because a `static` in a generic function is shared by all types.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

pub struct ByType<V>(Mutex<BTreeMap<TypeId, Arc<V>>>);

impl<V> ByType<V> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get<T: 'static>(&self, make: impl FnOnce() -> V) -> Arc<V> {
        let values = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = values().get(&TypeId::of::<T>()) {
            return Arc::clone(known);
        }
        // The lock is not held here, because `make` may ask for another type's value.
        let new = Arc::new(make());
        Arc::clone(values().entry(TypeId::of::<T>()).or_insert(new))
    }
}
