//! One value for each type, since a `static` in a generic function is shared by all of them.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct ByType<V>(Mutex<BTreeMap<TypeId, Arc<OnceLock<Arc<V>>>>>);

impl<V> ByType<V> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// Only those who ask for the same type wait while `make` runs.
    pub fn get<T: 'static>(&self, make: impl FnOnce() -> V) -> Arc<V> {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = Arc::clone(cells.entry(TypeId::of::<T>()).or_default());
        drop(cells);
        Arc::clone(cell.get_or_init(|| Arc::new(make())))
    }
}
