//! Lengths of time as users write them: `90s`, `5m`, `1h30m`, `30d`.

use std::fmt::{self, Display};
use std::str::FromStr;

use jiff::{Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Duration(pub std::time::Duration);

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let length = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        match length {
            Ok(length) if length.is_positive() => Ok(Self(length.unsigned_abs())),
            _ => Err(format!("`{text}` is not a length of time such as 90s, 5m, 2h or 30d")),
        }
    }
}

impl TryFrom<String> for Duration {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl Display for Duration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let milliseconds = self.0.as_millis();
        let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "m"), (1000, "s")];
        let (size, unit) = units.into_iter().find(|(size, _)| milliseconds.is_multiple_of(*size)).unwrap_or((1, "ms"));
        write!(formatter, "{}{unit}", milliseconds / size)
    }
}

#[cfg(test)]
mod tests {
    use super::Duration;

    #[test]
    fn lengths_are_read_and_shown_in_their_largest_whole_unit() {
        for (written, shown) in [("90s", "90s"), ("1h30m", "90m"), ("30d", "30d"), ("2w", "14d"), ("500ms", "500ms")] {
            assert_eq!(written.parse::<Duration>().unwrap().to_string(), shown);
        }
    }

    #[test]
    fn a_length_needs_a_unit_and_must_be_positive() {
        for written in ["5", "0s", "-3s", "soon", ""] {
            assert!(written.parse::<Duration>().is_err(), "{written}");
        }
    }
}
