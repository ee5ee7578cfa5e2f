//! Works out which of the known schedulers a job script or a command is written for.

use std::ops::Range;

use crate::names::{is_in, last_part};
use crate::scheduler::interface::Words;
use crate::scheduler::interface::request::{
    Extent, Given, Header, Name, Request, Script, Syntax, Word, components, headers_for,
};
use crate::scheduler::known::SYNTAXES;

impl<'a> Request<'a> {
    /// Returns one request for each scheduler and for each component of a heterogeneous job. Option lines that come
    /// after a command form a separate request.
    pub fn of_header(header: &'a Header) -> Vec<Self> {
        let is_whole = header.has_shebang && !header.has_gap;
        let mut requests = Vec::new();
        for syntax in SYNTAXES {
            for (index, lines) in components(syntax, &header.lines).into_iter().enumerate() {
                let (late, early): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.is_late);
                let has_gap =
                    early.iter().any(|line| line.words.first().is_some_and(|word| !word.text.starts_with('-')));
                let extent = if is_whole && index == 0 && !has_gap { Extent::Whole } else { Extent::Part };
                requests.extend(Self::of_lines(syntax, &early, extent));
                requests.extend(Self::of_lines(syntax, &late, Extent::Part));
            }
        }
        requests
    }

    /// Options that stand alone, as in a sentence. Returns `None` unless one of them says where a job may run.
    pub fn of_options(words: &'a [Word], scheduler: &Words) -> Option<Self> {
        const PLACING: &str = "partition qos constraint gres gpus gpus-per-node q";
        let syntax = SYNTAXES.into_iter().find(|syntax| syntax.words().submit == scheduler.submit)?;
        let (program, options) = (scheduler.submit, syntax.options(scheduler.submit, words, false));
        let places =
            |given: &Given| matches!(given.name, Name::Known(name) if is_in(PLACING, name)) && given.value.is_some();
        let (first, extent) = (words.first()?, Extent::Part);
        (options.iter().any(places) && options.iter().all(|given| matches!(given.name, Name::Known(_))))
            .then_some(Self { syntax, program, extent, in_script: false, may_fail: false, options, first })
    }

    /// Returns `None` if the command does not ask for a job, or has no options.
    pub fn of_command(words: &'a [Word], in_job: bool) -> Option<Self> {
        let (first, arguments) = words.split_first()?;
        let (syntax, program) = SYNTAXES.into_iter().find_map(|syntax| {
            Some((syntax, *syntax.words().job_commands.iter().find(|name| **name == last_part(&first.text))?))
        })?;
        let options = syntax.options(program, arguments, false);
        let request = Self { syntax, program, extent: Extent::Part, in_script: false, may_fail: false, options, first };
        let only_prints = ["help", "usage", "version"].into_iter().any(|name| request.given(name).is_some());
        (!request.options.is_empty() && !only_prints)
            .then(|| Self { extent: syntax.extent(&request, in_job), ..request })
    }
}

pub fn is_fence_label(label: &str) -> bool {
    SYNTAXES.iter().any(|syntax| syntax.fence_labels().contains(&label))
}

/// Whether a comment is an option line for a known scheduler, or for LSF, Grid Engine or Flux.
pub fn is_option_line(comment: &str) -> bool {
    let own = SYNTAXES.iter().map(|syntax| syntax.words().directive);
    own.chain(["#BSUB", "#$ -", "#FLUX"]).any(|prefix| comment.starts_with(prefix))
}

/// Finds the job scripts in `lines`, for any known scheduler. Each line comes with its span in `text`.
pub fn headers<'a>(text: &str, lines: impl IntoIterator<Item = (&'a str, Range<usize>)>) -> Vec<Header> {
    headers_for(&SYNTAXES, text, lines)
}

impl Script {
    pub fn parse(text: &str) -> Self {
        Self::parse_for(&SYNTAXES, text)
    }

    /// Returns the syntax of the first known scheduler that the script has options for.
    pub fn syntax(&self) -> Option<&'static dyn Syntax> {
        SYNTAXES.into_iter().find(|syntax| self.lines.iter().any(|line| line.is_for(*syntax) && !line.words.is_empty()))
    }
}
