//! Cron schedules, as a Kubernetes CronJob reads them.

use croner::parser::{CronParser, Seconds, Year};
use jiff::civil::{DateTime, date};

use super::Invalid;

const SHORTHANDS: [(&str, &str); 7] = [
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
    ("@monthly", "0 0 1 * *"),
    ("@weekly", "0 0 * * 0"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@hourly", "0 * * * *"),
];
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

pub struct Schedule {
    cron: croner::Cron,
    /// Whether the schedule runs at the same minutes of every hour.
    is_hourly: bool,
}

/// The shortest and the longest time between two runs, in seconds.
#[derive(Debug, PartialEq, Eq)]
pub struct Gaps {
    pub shortest: i64,
    pub longest: i64,
}

pub fn parse(text: &str) -> Result<Schedule, Invalid> {
    let help = "write minute, hour, day, month and weekday (0 to 6), as in \"30 2 * * *\", or a name such as @daily";
    let expanded = SHORTHANDS.iter().find(|(name, _)| *name == text).map_or(text, |(_, fields)| fields);
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).sloppy_ranges(true).build();
    let cron = parser.parse(expanded).ok().filter(|_| is_standard(expanded));
    let cron = cron.ok_or_else(|| Invalid::new(text, "a cron schedule", help))?;
    let schedule = Schedule { cron, is_hourly: expanded.split_whitespace().skip(1).all(|field| field == "*") };
    match schedule.runs().next() {
        Some(_) => Ok(schedule),
        None => Err(Invalid::new(text, "a schedule that ever runs", "choose a day that the month has")),
    }
}

/// Whether Kubernetes accepts the schedule. croner also accepts `L`, `W`, `#`, ranges that wrap around and the weekday
/// 7, but Kubernetes rejects them.
fn is_standard(text: &str) -> bool {
    let fields: Vec<_> = text.split(' ').filter(|field| !field.is_empty()).collect();
    let bounds: [(usize, usize, &[&str]); 5] =
        [(0, 59, &[]), (0, 23, &[]), (1, 31, &[]), (1, 12, &MONTHS), (0, 6, &WEEKDAYS)];
    let field_is_standard = |(field, (first, last, names)): (&&str, (usize, usize, &[&str]))| {
        let value = |word: &str| {
            let named = names.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|index| index + first);
            named.or(word.parse().ok()).filter(|value| (first..=last).contains(value))
        };
        field.split(',').all(|part| {
            let (range, step) = part.split_once('/').unwrap_or((part, "1"));
            let (from, to) = range.split_once('-').unwrap_or((range, range));
            let ascends = value(from).zip(value(to)).is_some_and(|(from, to)| from <= to);
            step.parse::<u8>().is_ok_and(|step| step > 0) && (matches!(range, "*" | "?") || ascends)
        })
    };
    fields.len() == bounds.len() && fields.iter().zip(bounds).all(field_is_standard)
}

impl Schedule {
    /// Measures the gaps between runs, starting at a fixed date. It samples at least sixty gaps. Unless the schedule is
    /// hourly, it also samples all runs until the second week of the next month.
    pub fn gaps(&self) -> Gaps {
        let end = date(2026, 2, 8).at(0, 0, 0, 0);
        let is_sampled = |(index, run): &(usize, DateTime)| *index <= 60 || (!self.is_hourly && *run < end);
        let runs: Vec<_> = self.runs().enumerate().take_while(is_sampled).map(|(_, run)| run).collect();
        let gaps = runs.iter().zip(runs.iter().skip(1)).map(|(run, next)| next.duration_since(*run).as_secs());
        Gaps { shortest: gaps.clone().min().unwrap_or(60), longest: gaps.max().unwrap_or(60) }
    }

    fn runs(&self) -> impl Iterator<Item = DateTime> + use<> {
        self.cron.iter_after(date(2026, 1, 2).at(16, 0, 0, 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 86_400;

    #[test]
    fn gaps_of_usual_schedules() {
        let gaps = |text| parse(text).unwrap().gaps();
        assert_eq!(gaps("@weekly"), Gaps { shortest: 7 * DAY, longest: 7 * DAY });
        assert_eq!(gaps("0 0 1 * *"), Gaps { shortest: 28 * DAY, longest: 31 * DAY });
        assert_eq!(gaps("0 9 * * Mon-Fri"), Gaps { shortest: DAY, longest: 3 * DAY });
        assert_eq!(gaps("5/15 * * * *"), Gaps { shortest: 900, longest: 900 });
        assert_eq!(gaps("*/5 * * * 1-5"), Gaps { shortest: 300, longest: 2 * DAY + 300 });
        assert_eq!(gaps("* 9 * * *"), Gaps { shortest: 60, longest: DAY - 59 * 60 });
        assert_eq!(gaps("0 * 1-20 * *"), Gaps { shortest: 3600, longest: 11 * DAY + 3600 });
    }

    #[test]
    fn a_schedule_that_kubernetes_rejects_or_never_runs_is_rejected() {
        let extended = ["0 0 L * *", "0 0 * * 7", "0 0 * * 1#2", "0 22-2 * * *", "0 0 0 * * *", "TZ=UTC 0 0 * * *"];
        for text in extended.into_iter().chain(["", "daily", "60 * * * *", "*/0 * * * *", "0 0 30 2 *", "0 0 * *\n*"]) {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
