//! Searches output of any size for what `expect`, `reject`, `match` and `metric` name.

use crate::guide::{Metric, Options};

const WINDOW: usize = 4 << 20;
/// In output larger than the window, a match longer than this can be missed.
const OVERLAP: usize = 64 << 10;

/// What the whole output has, and what it lacks.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub rejected: Option<String>,
    /// The first `expect` and the first `match` that it lacks.
    pub missing: Option<String>,
    pub unmatched: Option<String>,
    /// Each metric, with its key and its first match.
    pub metrics: Vec<(Metric, String, Option<String>)>,
}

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

    pub fn found(&mut self) -> Found {
        self.search();
        let (options, lacking) = (self.options, |found: &[bool]| found.iter().position(|found| !found));
        let metrics = options.metrics.iter().zip(options.metric_keys()).zip(&self.numbers);
        Found {
            rejected: self.rejected.map(str::to_owned),
            missing: lacking(&self.expected).map(|index| options.expect[index].clone()),
            unmatched: lacking(&self.matched).map(|index| options.matches[index].to_string()),
            metrics: metrics.map(|((metric, key), text)| (metric.clone(), key, text.clone())).collect(),
        }
    }
}

impl Found {
    /// The metrics that are numbers, by their keys.
    pub fn values(&self) -> impl Iterator<Item = (String, f64)> {
        self.metrics.iter().filter_map(|(_, key, text)| Some((key.clone(), Self::number(text.as_ref()?)?)))
    }

    pub fn number(text: &str) -> Option<f64> {
        text.trim().parse().ok().filter(|value: &f64| value.is_finite())
    }
}
