//! The names of OpenStack's releases.

use super::Invalid;

/// Returns the year, and the number of the release in that year, which is 1 or 2.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_a_year_and_1_or_2() {
        assert_eq!(parse("2026.2"), Ok((2026, 2)));
        for text in ["2026", "2026.3", "2026.10", "26.1", "2026.1-p1"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
