//! How scripts and commands ask PBS for a job.

use super::{WORDS, options};
use crate::diagnostic::Diagnostic;
use crate::scheduler::interface::request::{Extent, Given, Name, Request, Syntax, Word};
use crate::scheduler::interface::{Mistake, Objection, Words};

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

    fn in_script(&self, given: &Given) -> Option<String> {
        match given.name {
            Name::Known("I" | "X" | "x") => None,
            Name::Known(letter) => Some(format!("-{letter}{}", if given.value.is_some() { " " } else { "" })),
            _ => Some(given.written().to_owned()),
        }
    }

    fn is_large(&self, request: &Request, most_nodes: u32) -> bool {
        let is_many = |resource: &options::Resource| {
            ["select", "nodes"].contains(&resource.name)
                && resource.value.and_then(|count| count.parse::<u32>().ok()) > Some(most_nodes)
        };
        options::resources(request).iter().any(is_many) || request.given("J").or(request.given("t")).is_some()
    }

    fn example_options(&self) -> &'static [&'static str] {
        &["a", "W"]
    }

    fn is_label(&self, option: &str) -> bool {
        ["N", "o", "e", "v", "M", "m", "r", "k"].contains(&option)
    }

    fn involves_a_person(&self, request: &Request) -> bool {
        request.given("X").is_some() || request.given("M").is_some() && request.given("m").is_none()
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

    fn reads_indented_lines(&self) -> bool {
        true
    }

    fn continues_lines(&self) -> bool {
        true
    }

    fn path_options(&self) -> &'static [&'static str] {
        &["o", "e", "d"]
    }

    /// Torque fills in its own variables in the names of output files.
    fn expands(&self, option: &str, variable: &str) -> bool {
        ["o", "e"].contains(&option) && variable.contains("PBS_")
    }

    fn needs_value(&self, option: &str) -> bool {
        options::WITH_VALUE.contains(option)
    }

    fn form_of_value(&self, option: &str, value: &str) -> Option<&'static str> {
        let time = value.split(',').find_map(|item| item.strip_prefix("walltime=")).filter(|_| option == "l")?;
        let is_wrong = time.starts_with(|c: char| c.is_ascii_digit())
            && !time.to_lowercase().contains("mm")
            && options::seconds(time.split('.').next()?).is_none();
        is_wrong.then_some("write the walltime as `HH:MM:SS`, and put a comma before the next resource")
    }

    fn adds_up(&self, option: &str) -> bool {
        ["l", "W", "v"].contains(&option)
    }

    /// PBS has no dry run that a reader could safely type, so the command is commented out.
    fn reader_command(&self, is_dry: bool) -> &'static str {
        if is_dry { "# qsub" } else { "qsub" }
    }
}
