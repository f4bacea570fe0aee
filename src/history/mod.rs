//! What the previous render may refuse. It never shapes the output.

mod lock;
mod veto;

pub use lock::{LOCK_FILE, Lock};
pub use veto::judge;
