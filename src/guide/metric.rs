//! A number to take from a step's output: `NAME /REGEX/ [UNIT] [>=N or <=N]`.

use std::str::FromStr;

use regex::Regex;

use super::pattern::pattern;

#[derive(Clone, Debug)]
pub struct Metric {
    pub name: String,
    pub pattern: Regex,
    /// The unit may be empty.
    pub unit: String,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || "a metric has the form 'NAME /REGEX/ [UNIT] [>=N or <=N]'".to_owned();
        let (name, rest) = text.trim().split_once(char::is_whitespace).ok_or_else(malformed)?;
        let rest = format!("{} ", rest.trim_start().strip_prefix('/').ok_or_else(malformed)?);
        // Both the pattern and a unit such as MB/s may contain a slash. In a unit, the slash is never followed by a
        // space.
        let (regex, rest) = rest.rsplit_once("/ ").ok_or_else(malformed)?;
        let pattern = pattern(regex)?;
        if pattern.captures_len() < 2 {
            return Err(format!("the pattern of metric `{name}` needs a group, in brackets, around the number"));
        }
        let (unit, bounds) = rest.split_at(rest.find(['<', '>']).unwrap_or(rest.len()));
        let mut metric =
            Self { name: name.to_owned(), pattern, unit: unit.trim().to_owned(), at_least: None, at_most: None };
        for bound in bounds.replace("= ", "=").split_whitespace() {
            let (side, number) = match bound.split_at_checked(2) {
                Some((">=", number)) => (&mut metric.at_least, number),
                Some(("<=", number)) => (&mut metric.at_most, number),
                _ => return Err(malformed()),
            };
            *side = Some(number.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(malformed)?);
        }
        Ok(metric)
    }
}

impl Metric {
    /// Returns an error message if `value` is out of bounds.
    pub fn objection(&self, value: f64) -> Option<String> {
        let below = self.at_least.filter(|bound| value < *bound).map(|bound| ("below", bound));
        let (side, bound) = below.or(self.at_most.filter(|bound| value > *bound).map(|bound| ("above", bound)))?;
        let measured = format!("{value} {}", self.unit);
        Some(format!("{} is {}, {side} its bound of {bound}", self.name, measured.trim_end()))
    }
}

#[cfg(test)]
mod tests {
    use super::Metric;

    #[test]
    fn slashes_may_stand_in_the_pattern_and_in_the_unit() {
        let metric: Metric = r"bandwidth /([\d.]+) GB/s/ GB/s >= 10 <=20".parse().unwrap();
        assert_eq!((metric.pattern.as_str(), &*metric.unit), (r"([\d.]+) GB/s", "GB/s"));
        assert_eq!(metric.objection(10.0), None);
        assert_eq!(metric.objection(9.5).unwrap(), "bandwidth is 9.5 GB/s, below its bound of 10");
        assert_eq!(metric.objection(21.0).unwrap(), "bandwidth is 21 GB/s, above its bound of 20");
    }

    #[test]
    fn a_metric_that_could_never_be_judged_is_refused() {
        for text in ["name", "name /no group/", r"name /(\d+)/ >10", r"name /(\d+)/ >=nan", r"name (\d+)"] {
            assert!(text.parse::<Metric>().is_err(), "{text}");
        }
    }
}
