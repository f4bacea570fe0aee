//! Versions of forgec.

use super::Invalid;

pub const CURRENT: &str = env!("CARGO_PKG_VERSION");

pub fn check(text: &str) -> Result<(), Invalid> {
    let help = "write all three numbers, as `forgec --version` prints them";
    semver::Version::parse(text).map(drop).map_err(|_| Invalid::new(text, "a version", help))
}
