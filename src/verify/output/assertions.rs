//! Checks `expect`, `reject`, `match` and `metric` against output of any size.

use std::collections::BTreeMap;

use crate::guide::Options;

const WINDOW: usize = 4 << 20;
/// In output larger than the window, a match longer than this can be missed.
const OVERLAP: usize = 64 << 10;

#[derive(Clone)]
pub struct Assertions<'a> {
    options: &'a Options,
    window: String,
    expected: Vec<bool>,
    matched: Vec<bool>,
    rejected: Option<&'a str>,
    /// Each metric's first match.
    numbers: Vec<Option<String>>,
}

impl<'a> Assertions<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            window: String::new(),
            expected: vec![false; options.expect.len()],
            matched: vec![false; options.matches.len()],
            rejected: None,
            numbers: vec![None; options.metrics.len()],
        }
    }

    pub fn feed(&mut self, text: &str) {
        if !self.options.has_assertions() {
            return;
        }
        self.window.push_str(text);
        if self.window.len() > WINDOW {
            self.search();
            let cut = self.window.floor_char_boundary(self.window.len() - OVERLAP);
            // Cut at the start of a line, so that `^` cannot match in the middle of one.
            let line = self.window[..cut].rfind('\n').map(|end| end + 1).filter(|line| cut - line < OVERLAP);
            self.window.drain(..line.unwrap_or(cut));
        }
    }

    fn search(&mut self) {
        let (options, text) = (self.options, self.window.as_str());
        self.expected
            .iter_mut()
            .zip(&options.expect)
            .for_each(|(found, wanted)| *found = *found || text.contains(wanted));
        self.matched
            .iter_mut()
            .zip(&options.matches)
            .for_each(|(found, pattern)| *found = *found || pattern.is_match(text));
        self.rejected = self
            .rejected
            .or_else(|| options.reject.iter().map(String::as_str).find(|unwanted| text.contains(unwanted)));
        for (number, metric) in self.numbers.iter_mut().zip(&options.metrics).filter(|(number, _)| number.is_none()) {
            *number =
                metric.pattern.captures(text).and_then(|found| found.get(1)).map(|group| group.as_str().to_owned());
        }
    }

    /// The metrics found, and the first assertion that does not hold.
    pub fn judge(&mut self) -> (BTreeMap<String, f64>, Option<String>) {
        self.search();
        let mut objections: Vec<String> =
            self.rejected.iter().map(|text| format!("the output holds `{text}`")).collect();
        let missing = self.options.expect.iter().zip(&self.expected).filter(|(_, found)| !**found);
        objections.extend(missing.map(|(text, _)| format!("the output lacks `{text}`")));
        let unmatched = self.options.matches.iter().zip(&self.matched).filter(|(_, found)| !**found);
        objections.extend(unmatched.map(|(pattern, _)| format!("the output does not match `{pattern}`")));
        let mut metrics = BTreeMap::new();
        for ((metric, key), number) in self.options.metrics.iter().zip(self.options.metric_keys()).zip(&self.numbers) {
            match number.as_ref().map(|text| (text, text.trim().parse::<f64>())) {
                Some((_, Ok(value))) if value.is_finite() => {
                    metrics.insert(key, value);
                    objections.extend(metric.objection(value));
                }
                Some((text, _)) => objections.push(format!("{} is `{text}`, which is no number", metric.name)),
                None => {
                    objections.push(format!("the output has no {}: nothing matches `{}`", metric.name, metric.pattern))
                }
            }
        }
        (metrics, objections.into_iter().next())
    }
}
