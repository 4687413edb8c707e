//! The types of `java.time`, as their `toString` writes them.

use futures_util::future::BoxFuture;

use super::object::{Reader, View, unexpected};
use crate::error::Result;

pub const TYPES: [&str; 12] = [
    "Instant",
    "Duration",
    "Period",
    "LocalDate",
    "LocalTime",
    "LocalDateTime",
    "OffsetTime",
    "OffsetDateTime",
    "ZonedDateTime",
    "Year",
    "YearMonth",
    "MonthDay",
];
const MAX_ZONE_ID: usize = 100;
const SECONDS_PER_DAY: i64 = 86_400;

impl Reader<'_> {
    pub fn time<'a>(&'a self, view: &'a View) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move {
            let number = |name: &str| view.number(name);
            let part = |name: &'static str| async move { self.time(&self.follow(view, name).await?).await };
            Ok(match view.class.name.trim_start_matches("java.time.") {
                "Instant" => instant(number("seconds")?, number("nanos")?),
                "Duration" => duration(number("seconds")?, number("nanos")?),
                "Period" => period([number("years")?, number("months")?, number("days")?]),
                "LocalDate" => date(number("year")?, number("month")?, number("day")?),
                "LocalTime" => {
                    let minutes = format!("{:02}:{:02}", number("hour")?, number("minute")?);
                    match (number("second")?, number("nano")?) {
                        (0, 0) => minutes,
                        (second, nanos) => format!("{minutes}:{second:02}{}", fraction(nanos)),
                    }
                }
                "LocalDateTime" => {
                    let (date, time) = tokio::try_join!(part("date"), part("time"))?;
                    format!("{date}T{time}")
                }
                "OffsetTime" | "OffsetDateTime" => {
                    let (local, offset) = tokio::try_join!(part("time|dateTime"), part("offset"))?;
                    local + &offset
                }
                "ZonedDateTime" => {
                    let (local, offset, zone) = tokio::try_join!(part("dateTime"), part("offset"), part("zone"))?;
                    if zone == offset { local + &offset } else { format!("{local}{offset}[{zone}]") }
                }
                "ZoneOffset" | "ZoneRegion" => self.bare(view.object("id")?, MAX_ZONE_ID).await?,
                "Year" => number("year")?.to_string(),
                "YearMonth" => format!("{}-{:02}", year(number("year")?), number("month")?),
                "MonthDay" => format!("--{:02}-{:02}", number("month")?, number("day")?),
                other => return Err(unexpected(other)),
            })
        })
    }
}

fn year(year: i64) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

fn date(years: i64, month: i64, day: i64) -> String {
    format!("{}{}-{month:02}-{day:02}", if years > 9999 { "+" } else { "" }, year(years))
}

/// In groups of three digits.
fn fraction(nanos: i64) -> String {
    if nanos == 0 { String::new() } else { format!(".{nanos:09}").trim_end_matches("000").to_owned() }
}

pub fn instant(seconds: i64, nanos: i64) -> String {
    // Years are counted from March, which puts the leap day last, and in cycles of 400 from the year 0.
    let days = seconds.div_euclid(SECONDS_PER_DAY) + 719_468;
    let (cycle, day) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let date = date(cycle * 400 + year + month / 10, (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1);
    let second = seconds.rem_euclid(SECONDS_PER_DAY);
    format!("{date}T{:02}:{:02}:{:02}{}Z", second / 3600, second / 60 % 60, second % 60, fraction(nanos))
}

fn duration(seconds: i64, nanos: i64) -> String {
    const BILLION: i128 = 1_000_000_000;
    let total = i128::from(seconds) * BILLION + i128::from(nanos);
    let sign = if total < 0 { "-" } else { "" };
    let (seconds, nanos) = (total.abs() / BILLION, total.abs() % BILLION);
    let unit = |amount: i128, letter: char| if amount == 0 { String::new() } else { format!("{sign}{amount}{letter}") };
    let rest = match (seconds % 60, nanos) {
        _ if total == 0 => "0S".to_owned(),
        (seconds, 0) => unit(seconds, 'S'),
        (seconds, nanos) => format!("{sign}{seconds}.{}S", format!("{nanos:09}").trim_end_matches('0')),
    };
    format!("PT{}{}{rest}", unit(seconds / 3600, 'H'), unit(seconds / 60 % 60, 'M'))
}

fn period(amounts: [i64; 3]) -> String {
    if amounts == [0; 3] {
        return "P0D".to_owned();
    }
    let units = amounts.into_iter().zip(['Y', 'M', 'D']).filter(|(amount, _)| *amount != 0);
    units.fold("P".to_owned(), |text, (amount, letter)| format!("{text}{amount}{letter}"))
}
