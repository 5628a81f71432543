//! Exact decimal numbers of any length: floats would call different values equal.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// `0.digits` times ten to the `exponent`, with no zero at either end of `digits`.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    negative: bool,
    digits: SmallVec<u8, 24>,
    exponent: i64,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = || whole.bytes().chain(fraction.bytes());
        if all().next().is_none() || !all().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let exponent = exponent.parse::<i32>().ok()?;
        let mut digits: SmallVec<_, _> = all().skip_while(|&digit| digit == b'0').collect();
        let exponent = i64::from(exponent) + digits.len() as i64 - fraction.len() as i64;
        let Some(last) = digits.iter().rposition(|&digit| digit != b'0') else {
            return Some(Self::default());
        };
        digits.truncate(last + 1);
        Some(Self { negative: text.starts_with('-'), digits, exponent })
    }

    /// The value times ten to the `places`, if that is an integer that fits.
    fn scaled(&self, places: usize) -> Option<i128> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let zeros = u32::try_from(self.exponent + places as i64 - self.digits.len() as i64).ok()?;
        let size = str::from_utf8(&self.digits)
            .ok()?
            .parse::<i128>()
            .ok()?
            .checked_mul(10_i128.checked_pow(zeros)?)?;
        Some(if self.negative { -size } else { size })
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let sign = |n: &Self| if n.negative { -1 } else { i8::from(!n.digits.is_empty()) };
        let size = (self.exponent, &self.digits).cmp(&(other.exponent, &other.digits));
        sign(self).cmp(&sign(other)).then(if self.negative { size.reverse() } else { size })
    }
}

/// `ours + theirs - base`, with as many decimal places as the longest of them.
pub fn add_changes(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let texts = [base, ours, theirs];
    let fractions = texts.iter().filter_map(|text| text.split_once('.'));
    let places = fractions.map(|(_, fraction)| fraction.len()).max().unwrap_or(0);
    let unit = 10_u128.checked_pow(places.try_into().ok()?)?;
    let [base, ours, theirs] = texts.map(|text| Decimal::parse(text)?.scaled(places));
    let sum = ours?.checked_add(theirs?)?.checked_sub(base?)?;
    let (sign, size) = (if sum < 0 { "-" } else { "" }, sum.unsigned_abs());
    Some(match places {
        0 => sum.to_string(),
        _ => format!("{sign}{}.{:0places$}", size / unit, size % unit),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (a, b) in [("1", "1.0"), ("100", "1e2"), ("0.05", "5E-2"), ("-0.0", "0")] {
            assert_eq!(Decimal::parse(a).unwrap(), Decimal::parse(b).unwrap());
        }
        assert_ne!(Decimal::parse("9007199254740993"), Decimal::parse("9007199254740992"));
    }

    #[test]
    fn counters_add_exactly() {
        assert_eq!(add_changes("112", "113", "113").unwrap(), "114");
        assert_eq!(add_changes("0.3", "0.1", "0.15").unwrap(), "-0.05");
        assert_eq!(add_changes("1", "1e99", "2"), None);
    }
}
