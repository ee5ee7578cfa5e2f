//! Which marker fits a block, judged by its content and the words before it.

use std::sync::LazyLock;

use regex::Regex;

use super::risk;
use crate::audit::example::{Call, is_plain_language, is_shell_language};
use crate::audit::page::{Listing, Page};
use crate::config::Config;
use crate::guide::{Intent, Runner};
use crate::names::is_in;
use crate::scheduler::request::OptionLine;
use crate::scheduler::{WORDS, words};

/// An unlabelled block with no prompts holds commands if it starts with one of these.
const COMMON_PROGRAMS: &str = "apptainer bash cat cc cd chmod cmake conda cp echo export g++ gcc gfortran git ls \
    make mkdir ml module mpicc mpiexec mpif90 mpirun nvcc nvidia-smi pip python python3 rm singularity source ssh \
    sudo tar wget which";

static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[`"*]((?:[\w-][\w.-]*)?\w\.[A-Za-z]\w*|Makefile)[`"*]"#).unwrap());
static ANNOUNCES_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(outputs?|prints?|you (will|should) (see|get)|results?|gives|returns)\b").unwrap()
});

pub struct Markers<'a> {
    config: &'a Config,
    page: &'a Page,
    /// The last block that was marked here as a step with no output of its own.
    awaits_output: Option<usize>,
    /// Whether the block now under consideration would be such a step.
    would_await_output: bool,
    /// A block that stays unmarked opened a shell, and the page has not left it yet.
    in_unmarked_shell: bool,
}

impl<'a> Markers<'a> {
    pub fn new(config: &'a Config, page: &'a Page) -> Self {
        Self { config, page, awaits_output: None, would_await_output: false, in_unmarked_shell: false }
    }

    /// The marker for a block, or why it gets none. `None` if it has one already.
    pub fn choose(&mut self, index: usize) -> Option<Result<String, String>> {
        let listing = &self.page.listings[index];
        if self.page.step_of(listing).is_some() || listing.is_output {
            return None;
        }
        let choice = match risk::of(listing) {
            Some(risk) => Err(risk),
            None if self.in_unmarked_shell && self.depth_change(listing) < 0 => {
                Err("it leaves a shell that an unmarked block opened".to_owned())
            }
            None => self.by_content(index),
        };
        if choice.is_err() && self.depth_change(listing) != 0 {
            self.in_unmarked_shell = self.depth_change(listing) > 0;
        }
        self.would_await_output = matches!(choice.as_deref(), Ok("run" | "submit")) && !listing.example.is_transcript;
        Some(choice)
    }

    pub fn accept(&mut self, index: usize) {
        self.awaits_output = self.would_await_output.then_some(index);
    }

    fn depth_change(&self, listing: &Listing) -> isize {
        let change = |call: &Call| {
            let words: Vec<&str> = call.words.iter().map(|word| word.text.as_str()).collect();
            Intent::of(&words.join(" "), &self.config.settings.shells).depth_change()
        };
        if listing.example.headers.is_empty() { listing.example.calls.iter().map(change).sum() } else { 0 }
    }

    fn by_content(&self, index: usize) -> Result<String, String> {
        let Listing { fence, example, .. } = &self.page.listings[index];
        let (text, language) = (fence.text(), fence.language.as_str());
        let starts_with_a_program = example.calls.first().is_some_and(is_common);
        let is_script = text.starts_with("#!");
        let may_be_output = is_plain_language(language) || ["output", "console"].contains(&language);
        let is_commands = !is_script
            && example.headers.is_empty()
            && (starts_with_a_program || is_shell_language(language) && !may_be_output);
        if example.is_transcript {
            let option = |prompt: &String| format!(" prompt='{} '", prompt.replace('\'', r"'\''"));
            return Ok(format!("run{}", example.prompts.iter().map(option).collect::<String>()));
        }
        if text.lines().any(is_gap) && (is_commands || is_script || !may_be_output) {
            return Err("a part of it is left out".to_owned());
        }
        if let Some(name) = self.file_name(index, is_commands) {
            return Ok(format!("file {name}"));
        }
        match example.headers.first() {
            Some(header) if header.has_commands && (is_script || may_lack_shebang(&header.lines[0])) => {
                Ok("submit".to_owned())
            }
            Some(_) => Err("it is only a part of a batch script".to_owned()),
            None if is_script || is_commands => Ok("run".to_owned()),
            None if may_be_output
                && index.checked_sub(1).is_some_and(|before| self.awaits_output == Some(before))
                && ANNOUNCES_OUTPUT.is_match(self.lead(index)) =>
            {
                Ok("output".to_owned())
            }
            None if Runner::of(language, &text, &self.config.settings.languages).is_some() => {
                let is_whole = ["main(", "main (", "end program", "print(", "__main__"]
                    .iter()
                    .any(|sign| text.to_lowercase().contains(sign));
                if is_whole { Ok("run".to_owned()) } else { Err("it looks like a part of a program".to_owned()) }
            }
            None => Err("it does not look like commands, and no later command uses it as a file".to_owned()),
        }
    }

    /// The last paragraph before a block, and its opening line.
    fn lead(&self, index: usize) -> &str {
        self.page.lead(&self.page.listings[index].fence)
    }

    /// A name that the block's title or the words before it give, and that a later command uses.
    fn file_name(&self, index: usize, is_commands: bool) -> Option<&str> {
        let (listing, lead) = (&self.page.listings[index], self.lead(index));
        let lead = if is_commands { lead.lines().last()? } else { lead };
        let later = || {
            self.page.listings[index + 1..].iter().flat_map(|later| &later.example.calls).flat_map(|call| &call.words)
        };
        let is_used = |name: &str| {
            later().any(|word| word.text.trim_start_matches("./") == name || name == "Makefile" && word.text == "make")
        };
        let is_titled = |name: &str| lead.contains(&format!("title=\"{name}\"")) && listing.example.headers.is_empty();
        let is_output = is_plain_language(&listing.fence.language)
            && listing.example.headers.is_empty()
            && ANNOUNCES_OUTPUT.is_match(lead);
        let names: Vec<&str> = FILE_NAME.captures_iter(lead).filter_map(|found| Some(found.get(1)?.as_str())).collect();
        // A script's introduction often names the program that it runs.
        let is_run_by_it = |name: &str| !listing.example.calls.is_empty() && listing.fence.text().contains(name);
        names.into_iter().rev().find(|name| !is_output && (is_titled(name) || is_used(name) && !is_run_by_it(name)))
    }
}

fn is_common(call: &Call) -> bool {
    let program = call.program();
    is_in(COMMON_PROGRAMS, program)
        || words::asks_for_a_job(program)
        || words::only_lists(program)
        || call.words[0].text.starts_with("./")
}

fn may_lack_shebang(line: &OptionLine) -> bool {
    line.is_for(line.syntax) && !line.syntax.needs_shebang()
}

/// Whether a line stands for lines that are left out.
fn is_gap(line: &str) -> bool {
    let options = WORDS.iter().find_map(|words| line.trim().strip_prefix(words.directive));
    ["...", "[...]", "…"].contains(&options.unwrap_or(line).trim())
}
