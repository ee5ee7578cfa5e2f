//! How scripts and commands ask PBS for a job.

use super::{WORDS, options};
use crate::diagnostic::Diagnostic;
use crate::scheduler::request::{Extent, Given, Request, Syntax, Word};
use crate::scheduler::{Mistake, Objection, Words};

pub struct PbsSyntax;

impl Syntax for PbsSyntax {
    fn words(&self) -> &'static Words {
        &WORDS
    }

    fn fence_labels(&self) -> &'static [&'static str] {
        &["pbs"]
    }

    fn resembles_directive(&self, prefix: &str) -> bool {
        [WORDS.directive, "#PSB"].contains(&prefix)
    }

    fn options<'a>(&self, _program: &'static str, words: &'a [Word], _in_script: bool) -> Vec<Given<'a>> {
        options::parse(words)
    }

    fn extent(&self, command: &Request, _in_job: bool) -> Extent {
        if command.given("I").is_some() { Extent::Whole } else { Extent::Part }
    }

    fn account_option(&self) -> &'static str {
        "A"
    }

    /// Grid Engine has a `qsub` too.
    fn shares_submit_command(&self) -> bool {
        true
    }

    fn wrong_values<'a>(&self, request: &Request<'a>) -> Vec<Objection<'a>> {
        let objection = |resource: options::Resource<'a>| {
            let meant = resource.value.and(options::meant_resource(resource.name))?;
            let error = Diagnostic::error(format!("PBS has no resource `{}`", resource.name));
            Some(Mistake::UnknownOption.at(resource.word, error.help(format!("did you mean `{meant}`?"))))
        };
        options::resources(request).into_iter().filter_map(objection).collect()
    }

    fn needs_shebang(&self) -> bool {
        false
    }

    fn leaves_home(&self, arguments: &[&str], script: &str) -> Option<(String, &'static str)> {
        let mut flags = arguments.iter().filter(|word| word.starts_with('-') && !word.starts_with("--"));
        let uses_home = !script.contains("PBS_O_WORKDIR") || script.contains("~/") || script.contains("$HOME");
        (uses_home && !flags.any(|flags| flags.contains('I'))).then(|| {
            (
                "a PBS job starts in the real home, and has that as its `HOME`".to_owned(),
                "begin it with `cd \"$PBS_O_WORKDIR\"`, and use paths from there",
            )
        })
    }

    /// PBS has no trial that a reader could safely type.
    fn reader_command(&self, is_dry: bool) -> &'static str {
        if is_dry { "# qsub" } else { "qsub" }
    }
}
