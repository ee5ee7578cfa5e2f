//! The commands and batch options in any fence. Unmarked blocks are fragments, so this reads line by line and
//! refuses nothing.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::guide::syntax::Line;
use crate::guide::{Prompt, read_transcript};
use crate::names::{is_in, last_part};
use crate::page::{Fence, Source};
use crate::placeholder::as_one_word;
use crate::scheduler::request::{Header, Locator, Request, Word, headers, is_fence_label};

const SHELL_LANGUAGES: &str = "bash sh shell zsh ksh csh tcsh console shell-session shellsession sh-session terminal";
const PLAIN_LANGUAGES: [&str; 6] = ["", "text", "txt", "plain", "plaintext", "none"];

/// Looser than the prompts of a step, since nothing here is run.
static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:\([^() ]+\) ?)*(?:\[[^\]]*\] ?[$%>#]|[^\s#=]*[$%>]|\S+@\S+ \S+ ?[$%>])\s+").unwrap()
});

/// One program and its arguments.
#[derive(Debug)]
pub struct Call {
    /// Never empty.
    pub words: Vec<Word>,
    /// The page expects that it may fail: it shows an error below it, or has `||` on its line.
    pub may_fail: bool,
}

impl Call {
    pub fn program(&self) -> &str {
        last_part(&self.words[0].text)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &str> + Clone {
        self.words[1..].iter().map(|word| word.text.as_str())
    }
}

#[derive(Default)]
pub struct Example {
    pub calls: Vec<Call>,
    pub headers: Vec<Header>,
    pub is_transcript: bool,
    /// Its shell prompts, if a step would need `prompt=` for them.
    pub prompts: Vec<String>,
    /// It sets `MODULEPATH` itself.
    pub sets_module_path: bool,
}

pub fn is_shell_language(language: &str) -> bool {
    is_in(SHELL_LANGUAGES, language) || is_fence_label(language)
}

pub fn is_plain_language(language: &str) -> bool {
    PLAIN_LANGUAGES.contains(&language)
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Code,
    FailingCode,
    Output,
}

impl Example {
    pub fn read(source: &Source, fence: &Fence) -> Self {
        let lines: Vec<&str> = fence.lines.iter().map(|line| line.text.as_str()).collect();
        let prompts = own_prompts(&lines);
        let roles = roles_in_transcript(&lines, &prompts);
        let headers = headers(&source.text, fence.lines.iter().map(|line| (line.text.as_str(), line.span.clone())));
        let mut example = Self { headers, is_transcript: roles.is_some(), prompts, ..Self::default() };
        let is_shell = example.is_transcript
            || is_shell_language(&fence.language)
            || is_plain_language(&fence.language)
            || lines.first().is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
        let mut index = 0;
        while is_shell && index < lines.len() {
            let (first, role) = (index, roles.as_ref().map_or(Role::Code, |roles| roles[index]));
            let mut text = PROMPT.replace(lines[index], "").into_owned();
            index += 1;
            while role != Role::Output && index < lines.len() && text.ends_with('\\') {
                text.pop();
                text.push_str(lines[index].strip_prefix("> ").unwrap_or(lines[index]));
                index += 1;
            }
            if role != Role::Output {
                let span = fence.lines[first].span.start..fence.lines[index - 1].span.end;
                example.add_calls(&text, role, Locator::new(&source.text, span));
            }
        }
        example
    }

    /// What its batch scripts and its commands ask of a scheduler.
    pub fn requests(&self) -> Vec<Request<'_>> {
        let mut requests: Vec<Request> = self.headers.iter().flat_map(Request::of_header).collect();
        for call in &self.calls {
            let in_job =
                !self.headers.is_empty() || requests.iter().any(|earlier| earlier.syntax.opens_allocation(earlier));
            let request = Request::of_command(&call.words, in_job);
            requests.extend(request.map(|request| Request { may_fail: call.may_fail, ..request }));
        }
        requests
    }

    fn add_calls(&mut self, text: &str, role: Role, mut locator: Locator) {
        self.sets_module_path |= text.contains("MODULEPATH=") || text.contains("setenv MODULEPATH");
        let may_fail = role == Role::FailingCode || text.contains("||");
        for command in Line::scan(&as_one_word(text)).commands {
            self.calls
                .push(Call { words: command.words.into_iter().map(|word| locator.word(word)).collect(), may_fail });
        }
    }
}

/// Such as `login1:~$`, which names no user.
fn own_prompts(lines: &[&str]) -> Vec<String> {
    if read_transcript(lines, &[]).is_ok() {
        return Vec::new();
    }
    let found = lines.iter().filter_map(|line| Some(PROMPT.find(line)?.as_str().trim_end()));
    let prompts: BTreeSet<&str> =
        found.filter(|prompt| prompt.ends_with('$') && !prompt.starts_with([' ', '\t', '$'])).collect();
    prompts.into_iter().map(String::from).collect()
}

fn roles_in_transcript(lines: &[&str], prompts: &[String]) -> Option<Vec<Role>> {
    let commands = read_transcript(lines, prompts).ok()??;
    let mut roles = vec![Role::Output; lines.len()];
    for command in commands.into_iter().filter(|command| !matches!(command.prompt, Prompt::Program(_))) {
        let output = &lines[command.output.clone()];
        let is_error =
            |line: &&str| ["error", "unrecognized option"].iter().any(|sign| line.to_lowercase().contains(sign));
        roles[command.lines].fill(if output.iter().take(2).any(is_error) { Role::FailingCode } else { Role::Code });
        // As in `cat job.sh`.
        if output.first().is_some_and(|line| line.starts_with("#!")) {
            roles[command.output].fill(Role::Code);
        }
    }
    Some(roles)
}
