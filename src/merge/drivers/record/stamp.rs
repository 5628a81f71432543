//! The time stamps of records: `YYYY-MM-DD`, then optionally a time, a fraction and an offset.

use std::fmt;

use jiff::civil::DateTime;

#[derive(Clone, Copy, Debug)]
pub struct Stamp<'a> {
    local: DateTime,
    /// The digits after the point, without trailing zeros. There may be any number of them.
    fraction: &'a str,
    /// As it was written, and in seconds.
    offset: (&'a str, i64),
}

/// A point in time. Fractions without trailing zeros sort as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant<'a>(i64, &'a str);

impl<'a> Stamp<'a> {
    /// `jiff` judges the calendar. Its parser is not used, because it accepts many more shapes than
    /// the records allow, and no more than nine digits of a fraction.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, "00:00:00"));
        let (time, offset) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
        let (time, fraction) = time.split_once('.').unwrap_or((time, "0"));
        let [year, month, day] = numbers(date, '-', [4, 2, 2])?;
        let [hour, minute, second] = numbers(time, ':', [2, 2, 2])?.map(|number| number as i8);
        let local = DateTime::new(year, month as i8, day as i8, hour, minute, second, 0).ok()?;
        let offset = (offset, offset_seconds(offset)?);
        is_digits(fraction).then(|| Self {
            local,
            fraction: fraction.trim_end_matches('0'),
            offset,
        })
    }

    /// A stamp without an offset is in UTC.
    pub fn instant(&self) -> Instant<'a> {
        Instant(self.local.duration_since(DateTime::ZERO).as_secs() - self.offset.1, self.fraction)
    }
}

/// The one spelling that the decision index uses.
impl fmt::Display for Stamp<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.local)?;
        if !self.fraction.is_empty() {
            write!(formatter, ".{:0<6}", self.fraction)?;
        }
        formatter.write_str(match self.offset {
            (written, 0) if !written.is_empty() => "Z",
            (written, _) => written,
        })
    }
}

fn offset_seconds(offset: &str) -> Option<i64> {
    let (sign, rest) = match offset.split_at_checked(1) {
        None | Some(("Z", "")) => return Some(0),
        Some(("+", rest)) => (1, rest),
        Some(("-", rest)) => (-1, rest),
        Some(_) => return None,
    };
    let [hours, minutes] = numbers(rest, ':', [2, 2])?.map(i64::from);
    (hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes) * 60)
}

fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[i16; N]> {
    let mut parts = text.splitn(N, separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        *number =
            parts.next().filter(|part| part.len() == width && is_digits(part))?.parse().ok()?;
    }
    Some(numbers)
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_has_one_spelling() {
        for (written, spelled) in [
            ("2026-03-01", "2026-03-01T00:00:00"),
            ("2026-03-01 08:09:10.000-00:00", "2026-03-01T08:09:10Z"),
            ("2026-03-01T08:09:10.50+05:30", "2026-03-01T08:09:10.500000+05:30"),
            ("2026-03-01T08:09:10.123456789010Z", "2026-03-01T08:09:10.12345678901Z"),
        ] {
            assert_eq!(Stamp::parse(written).unwrap().to_string(), spelled);
        }
    }

    #[test]
    fn other_shapes_and_impossible_times_do_not_parse() {
        let times = ["08:09", "24:00:00", "08:09:10.", "08:09:10z", "08:09:10+01", "08:09:10Z "];
        for time in times {
            assert!(Stamp::parse(&format!("2026-03-01T{time}")).is_none(), "{time}");
        }
        for date in ["", "20260301", "2026-3-1", "2026-02-30", "2026-03-01Z", "２０２６-03-01"]
        {
            assert!(Stamp::parse(date).is_none(), "{date}");
        }
    }

    #[test]
    fn instants_follow_time_and_not_text() {
        let in_order = [
            "2026-03-01T01:59:59+02:00",
            "2026-03-01",
            "2026-03-01T00:00:00.05Z",
            "2026-03-01T00:00:00.5Z",
            "2026-02-28T20:00:00-05:00",
        ];
        let instants = in_order.map(|text| Stamp::parse(text).unwrap().instant());
        assert!(instants.is_sorted_by(|earlier, later| earlier < later));
    }
}
