//! Which environments may live on under another name.

use super::History;
use crate::diagnostic::Report;

impl History {
    /// The environments that are gone without having asked to be deleted, with their plane's name and namespace.
    pub fn vanished(&self) -> impl Iterator<Item = (&String, (&str, &str))> {
        self.gone().filter_map(|environment| {
            let lock = self.read(environment, &mut Report::default()).filter(|lock| !lock.allow_deletion)?;
            Some((environment, (lock.name.as_str(), lock.namespace.as_str())))
        })
    }
}
