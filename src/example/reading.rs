//! The commands and batch options in any block. Unmarked blocks may be fragments, so this refuses nothing.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::passage::{Kind, Passage, Row};
use super::programs::is_common;
use crate::bash::prompt;
use crate::guide::{Prompt, read_transcript};
use crate::names::{is_in, last_part};
use crate::page::{Fence, Source};
use crate::scheduler::request::{Header, Origin, Request, Word, headers, is_fence_label};

const SHELL_LANGUAGES: &str = "bash sh shell zsh ksh csh tcsh console shell-session shellsession sh-session terminal";
const PLAIN_LANGUAGES: [&str; 8] = ["", "pre", "text", "txt", "plain", "plaintext", "none", "default"];

/// The first line of C, or of a list of Python packages.
static NO_SHELL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(#include|[A-Za-z0-9_.-]+[=>]=[0-9])").unwrap());

/// One program and its arguments.
#[derive(Debug)]
pub struct Call {
    /// Never empty.
    pub words: Vec<Word>,
    /// The page expects that it may fail: it shows an error below it, or has `||` on its line.
    pub may_fail: bool,
    /// It cannot be output or prose.
    pub is_sure: bool,
    /// The indexes of its passage, and of its command in that passage.
    pub origin: (usize, usize),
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
    pub passages: Vec<Passage>,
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

/// True if a line stands for lines that are left out.
pub fn is_gap(line: &str) -> bool {
    let line = line.trim_matches(|c: char| c.is_whitespace() || "#[]()<>".contains(c));
    line.starts_with("...") || line.starts_with(['…', '⋮']) || ["..", ".", ". . ."].contains(&line)
}

impl Example {
    pub fn read(source: &Source, fence: &Fence) -> Self {
        let lines: Vec<&str> = fence.lines.iter().map(|line| line.text.as_str()).collect();
        let origins = fence.lines.iter().map(|line| Origin::of(&source.text, &line.text, line.span.clone()));
        let origins: Vec<Origin> = origins.collect();
        let rows: Vec<Row> = lines.iter().zip(&origins).map(|(text, origin)| Row { text, prompt: 0, origin }).collect();
        let headers = headers(&source.text, fence.lines.iter().map(|line| (line.text.as_str(), line.span.clone())));
        let mut example = Self { headers, prompts: own_prompts(&lines), ..Self::default() };
        let language = fence.language.as_str();
        if let Ok(Some(commands)) = read_transcript(&lines, &example.prompts) {
            example.is_transcript = true;
            for command in commands.into_iter().filter(|command| !matches!(command.prompt, Prompt::Program(_))) {
                // `> ` is the prompt of R and of other programs too.
                let is_shell = command.prompt.text() != ">" || is_shell_language(language);
                let kind = if is_shell { Kind::Typed } else { Kind::Unsure };
                example.add_typed(kind, &rows[command.lines], &rows[command.output]);
            }
        } else if lines.iter().find(|line| !line.trim().is_empty()).is_some_and(|line| NO_SHELL.is_match(line)) {
            // Its label is wrong.
        } else if is_shell_language(language) {
            example.add_lines(if language.contains("csh") { Kind::Unsure } else { Kind::Labelled }, &rows);
        } else if is_plain_language(language) || lines.first().is_some_and(|line| line.starts_with("#!")) {
            example.add_lines(Kind::Unsure, &rows);
        }
        example
    }

    /// Indented and inline code is of any kind, so only what is surely a command counts.
    pub fn read_unlabelled(source: &Source, fence: &Fence) -> Self {
        let mut example = Self::read(source, fence);
        example.calls.retain(|call| call.is_sure || call.words.iter().any(|word| word.text == "load"));
        example
    }

    /// True if it holds commands or a batch script. A shell's label alone is not enough, since output often has one.
    pub fn is_shell(&self) -> bool {
        let has_a_command = |(index, passage): (usize, &Passage)| match passage.kind {
            Kind::Script | Kind::Typed => true,
            Kind::Labelled => {
                let is_assignment = |line: &str| {
                    line.split(' ').next().is_some_and(|word| word.find('=') > Some(0) && !word.starts_with('-'))
                };
                passage.text.lines().any(|line| is_assignment(line) || line.split(' ').next().is_some_and(is_common))
                    || self.calls.iter().any(|call| call.origin.0 == index && call.is_sure)
            }
            Kind::Unsure | Kind::Document => false,
        };
        !self.headers.is_empty()
            || self.calls.first().is_some_and(|call| call.is_sure)
            || self.passages.iter().enumerate().any(has_a_command)
    }

    /// What its batch scripts and its commands ask of a scheduler.
    pub fn requests(&self) -> Vec<Request<'_>> {
        let mut requests: Vec<Request> = self.headers.iter().flat_map(Request::of_header).collect();
        let mut in_job = !self.headers.is_empty();
        for call in &self.calls {
            let request = Request::of_command(&call.words, in_job);
            in_job |= request.as_ref().is_some_and(|request| request.syntax.opens_allocation(request));
            requests.extend(request.map(|request| Request { may_fail: call.may_fail, ..request }));
        }
        requests
    }

    /// A command after its prompt, and the output below it.
    fn add_typed(&mut self, kind: Kind, command: &[Row], output: &[Row]) {
        let mut rows = command.to_vec();
        for (index, row) in rows.iter_mut().enumerate() {
            row.prompt = match index {
                0 => prompt_length(row.text).max(usize::from(row.text.starts_with('$'))),
                _ => 2 * usize::from(row.text.starts_with("> ")),
            };
        }
        let is_error =
            |row: &Row| ["error", "unrecognized option"].iter().any(|sign| row.text.to_lowercase().contains(sign));
        let mut passage = Passage::scan(kind, &rows);
        (passage.fails, passage.output) = (output.iter().take(2).any(is_error), output.first().map(Row::as_word));
        self.add(passage, &rows);
        // As in `cat job.sh`.
        if output.first().is_some_and(|row| row.text.starts_with("#!")) {
            self.add_lines(Kind::Unsure, output);
        }
    }

    /// Lines that are no transcript to a step.
    fn add_lines(&mut self, kind: Kind, rows: &[Row]) {
        let first = rows.iter().map(|row| row.text.trim()).find(|line| !line.is_empty()).unwrap_or_default();
        if first.starts_with("#!") && first.contains('/') {
            let mut programs = first.split(['/', ' ']);
            // The shell changes the text of a here-document before anything runs it.
            if kind == Kind::Document && first.contains("sh") {
                self.add_whole(kind, rows);
            } else if programs.clone().any(|name| ["bash", "sh"].contains(&name)) {
                self.add(Passage::scan(Kind::Script, rows), rows);
            } else if programs.any(|name| name.ends_with("sh") || ["bsah", "bahs"].contains(&name)) {
                self.add_whole(Kind::Unsure, rows);
            }
        } else if kind != Kind::Document && rows.iter().any(|row| has_shell_prompt(row.text)) {
            self.add_loose_transcript(kind, rows);
        } else {
            self.add_whole(kind, rows);
        }
    }

    /// If bash would never get to the end of the lines, each of them is read by itself.
    fn add_whole(&mut self, kind: Kind, rows: &[Row]) {
        let whole = Passage::scan(kind, rows);
        if whole.line.unfinished.is_none() {
            return self.add(whole, rows);
        }
        for command in rows.split_inclusive(|row| !row.text.ends_with('\\')) {
            self.add(Passage::scan(kind, command), command);
        }
    }

    /// Lines of which some have a prompt that a step would not know, such as an indented one.
    fn add_loose_transcript(&mut self, kind: Kind, rows: &[Row]) {
        let mut parts = rows.chunk_by(|_, next| !has_shell_prompt(next.text)).peekable();
        if let Some(before) = parts.next_if(|part| !has_shell_prompt(part[0].text)) {
            self.add_whole(if kind == Kind::Labelled { Kind::Unsure } else { kind }, before);
        }
        for part in parts {
            let length = part.iter().position(|row| !row.text.ends_with('\\')).map_or(part.len(), |last| last + 1);
            let is_open = |length: usize| Passage::scan(kind, &part[..length]).line.unfinished.is_some();
            let length = (length..=part.len().min(length + 50)).find(|length| !is_open(*length)).unwrap_or(length);
            self.add_typed(Kind::Typed, &part[..length], &part[length..]);
        }
    }

    fn add(&mut self, passage: Passage, rows: &[Row]) {
        self.sets_module_path |= passage.text.contains("MODULEPATH=") || passage.text.contains("setenv MODULEPATH");
        for (index, command) in passage.line.commands.iter().enumerate() {
            let first = command.words[0].as_str();
            let is_sure = is_common(first)
                || matches!(passage.kind, Kind::Script | Kind::Typed)
                || passage.kind == Kind::Labelled
                    && could_be_a_program(first)
                    && command.words.get(1).is_none_or(|next| next != "=");
            // With `|| exit`, the script needs it to work.
            let mut fallbacks = passage.line.commands[index + 1..].iter().take_while(|next| next.is_fallback);
            let is_needed = fallbacks.any(|next| ["exit", "return"].contains(&next.program()));
            self.calls.push(Call {
                words: passage.words(command),
                may_fail: passage.fails || command.may_fail && !is_needed || command.is_fallback,
                is_sure,
                origin: (self.passages.len(), index),
            });
        }
        let bodies = passage.line.documents.iter().filter(|_| passage.kind != Kind::Document);
        let bodies: Vec<_> = bodies.map(|body| passage.row_at(body.start)..passage.row_at(body.end)).collect();
        self.passages.push(passage);
        for body in bodies {
            self.add_lines(Kind::Document, &rows[body]);
        }
    }
}

fn could_be_a_program(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase() || "./$~".contains(c)) && !word.contains([':', ',', '[', '='])
}

fn prompt_length(line: &str) -> usize {
    match line.strip_prefix('$') {
        Some(rest) if rest.starts_with(' ') => 2,
        Some(_) if has_unspaced_prompt(line) => 1,
        _ => prompt::in_example(line).map_or(0, str::len),
    }
}

/// As in `$module load gcc`. No variable has such a name.
fn has_unspaced_prompt(line: &str) -> bool {
    let program = line.strip_prefix('$').and_then(|rest| rest.split_once(' '));
    program.is_some_and(|(program, _)| !program.contains('/') && is_common(program))
}

/// `> ` and `% ` alone start too many other lines.
fn has_shell_prompt(line: &str) -> bool {
    let length = if line.contains(['$', '@']) { prompt_length(line) } else { 0 };
    line[..length].contains(['$', '@'])
}

/// Such as `login1:~$`, which names no user.
fn own_prompts(lines: &[&str]) -> Vec<String> {
    if lines.iter().any(|line| has_unspaced_prompt(line)) && !lines[0].starts_with("#!") {
        return vec!["$".to_owned()];
    }
    if read_transcript(lines, &[]).is_ok() {
        return Vec::new();
    }
    let found = lines.iter().filter_map(|line| Some(prompt::in_example(line)?.trim_end()));
    let prompts: BTreeSet<&str> =
        found.filter(|prompt| prompt.ends_with('$') && !prompt.starts_with([' ', '\t', '$'])).collect();
    prompts.into_iter().map(String::from).collect()
}
