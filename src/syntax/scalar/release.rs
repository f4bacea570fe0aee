//! The names of OpenStack's releases.

use super::Invalid;

/// The year, and whether it is that year's first or second release.
pub fn parse(text: &str) -> Result<(u16, u8), Invalid> {
    if let Some((year, half @ ("1" | "2"))) = text.split_once('.')
        && year.len() == 4
        && year.bytes().all(|byte| byte.is_ascii_digit())
        && let (Ok(year), Ok(half)) = (year.parse(), half.parse())
    {
        return Ok((year, half));
    }
    let help = "write the year, then .1 or .2, as in \"2026.1\"; a patch build goes in the service's `image.tag`";
    Err(Invalid::new(text, "an OpenStack release", help))
}
