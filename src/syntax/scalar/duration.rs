//! Go's durations, such as `168h` and `1h30m`.

use jiff::SignedDuration;

use super::Invalid;

pub fn parse(text: &str) -> Result<SignedDuration, Invalid> {
    // jiff also reads forms such as `2 hours` and `PT2H`, which Kubernetes would refuse.
    let units =
        text.split(|character: char| character.is_ascii_digit() || character == '.').filter(|unit| !unit.is_empty());
    let has_go_units = units.clone().all(|unit| ["h", "m", "s", "ms", "us", "ns"].contains(&unit));
    let duration = text.parse::<SignedDuration>().ok().filter(|duration| has_go_units && duration.is_positive());
    duration
        .ok_or_else(|| Invalid::new(text, "a positive duration", "use hours, minutes and seconds: a week is `168h`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_is_the_same_however_it_is_spelled() {
        for text in ["168h", "10080m", "167h60m", "168h0m0s", "604800s"] {
            assert_eq!(parse(text).unwrap().as_secs(), 604_800, "{text}");
        }
    }

    #[test]
    fn anything_but_a_positive_go_duration_is_rejected() {
        for text in ["7d", "", "168", "-24h", "0s", "2 hours", "PT2H", "99999999999999999999h"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
