//! The files that come with a guide: each that it writes, the whole of it as one script, and its badge.

use std::collections::HashSet;
use std::fmt::Write;

use super::{GuideView, badge};
use crate::guide::{Action, Command, Entry, Guide, Prompt, Runner, Status, Step};
use crate::names::last_part;
use crate::scheduler::request::{SYNTAXES, Script};
use crate::site::Attachment;
use crate::site::page::Page;

const FOLDER: &str = "downloads/";

const PREAMBLE: &str = "\
# Read this before you run it. The page was verified as typed into a live shell, not as this script: here nothing
# waits for a job that a command submits, and a command that opens another shell does not get the lines after it.
set -e
shopt -s expand_aliases
";

pub fn script_path(page: &Page) -> String {
    format!("{FOLDER}{}.sh", page.name())
}

/// The paths in the site of all that comes with a guide.
pub fn attachment_paths(page: &Page, guide: &Guide) -> Vec<String> {
    file_paths(page, guide).into_iter().flatten().chain([script_path(page), badge::path(page)]).collect()
}

/// A file keeps its own name. A later one of the same name goes into a folder named for its step.
pub fn file_paths(page: &Page, guide: &Guide) -> Vec<Option<String>> {
    let mut taken = HashSet::new();
    let path = |(number, step): (usize, &Step)| {
        let name = match &step.action {
            Action::File { path } if !step.options.append => last_part(path),
            Action::Submit => "job.sh",
            _ => return None,
        };
        // Web servers hide, or obey, files whose names start with a dot.
        let name: String = name.trim_start_matches('.').chars().filter(|character| !character.is_control()).collect();
        let folder = if taken.insert(name.clone()) { String::new() } else { format!("step-{}/", number + 1) };
        // As text, so that a page in a guide never becomes a page of the site.
        let is_active =
            [".html", ".htm", ".xhtml", ".svg", ".php"].iter().any(|ending| name.to_lowercase().ends_with(ending));
        (!name.is_empty())
            .then(|| format!("{FOLDER}{}/{folder}{name}{}", page.name(), if is_active { ".txt" } else { "" }))
    };
    guide.steps.iter().enumerate().map(path).collect()
}

impl GuideView<'_> {
    pub fn attachments(&self) -> Vec<Attachment> {
        let files =
            self.files.iter().zip(&self.guide.steps).filter_map(|(path, step)| Some((path.clone()?, step.code())));
        let whole = [(script_path(self.page), self.script()), (badge::path(self.page), self.badge())];
        files.chain(whole).map(|(path, text)| (path, text.into_bytes())).collect()
    }

    fn script(&self) -> String {
        let mut script = format!("#!/bin/bash -l\n# {}\n#\n{PREAMBLE}", self.page.facts.title.replace('\n', " "));
        for (number, part) in self.guide.parts.iter().enumerate() {
            if number > 0 {
                script += "\n# What follows is independent of what came before.\ncd\n";
            }
            script.extend(part.after.iter().map(|after| format!("\n# First follow the guide {}.\n", after.name)));
            for entry in &part.entries {
                script.push('\n');
                match *entry {
                    Entry::Login => {
                        script += "# As after logging in again.\ncd\nif [ -f ~/.profile ]; then . ~/.profile; fi\n"
                    }
                    Entry::Step(number) => self.write_in_script(&self.guide.steps[number], &mut script),
                }
            }
        }
        script
    }

    fn write_in_script(&self, step: &Step, script: &mut String) {
        let commands = shell_text(step);
        if !step.options.copy.is_empty() {
            let _ = writeln!(script, "# This needs, from beside the page: {}", step.options.copy.join(", "));
        }
        if !step.exists_on(self.clusters.first().map_or("", |view| &view.record.cluster)) {
            let _ = writeln!(script, "# Only on {}:", step.options.clusters.join(" and "));
            script.extend(commands.lines().flat_map(|line| ["# ", line, "\n"]));
        } else if step.options.exit == Status::Exactly(0) {
            script.push_str(&commands);
        } else {
            script.extend(["set +e\n", &commands, "set -e\n"]);
        }
    }
}

fn shell_text(step: &Step) -> String {
    let code = step.code();
    match &step.action {
        Action::Transcript(commands) => transcript(commands),
        Action::Commands(_) => code,
        Action::File { path } => {
            let folder =
                path.rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !["", "~", "."].contains(folder));
            let mut text = folder.map(|folder| format!("mkdir -p {}\n", quoted_path(folder))).unwrap_or_default();
            let path = quoted_path(path);
            text += &fed(&format!("cat {} {path}", if step.options.append { ">>" } else { ">" }), &code);
            text.extend(code.starts_with("#!").then(|| format!("chmod +x {path}\n")));
            text
        }
        Action::Script => fed("cat > guide-step", &code) + "chmod +x guide-step\n./guide-step\n",
        Action::Program(Runner::Command { ending, command }) => {
            let file = format!("guide-step.{ending}");
            fed(&format!("cat > {file}"), &code)
                + &command.replace("{file}", &file).replace("{program}", "./guide-step")
                + "\n"
        }
        Action::Program(Runner::Kernel) => fed("cat > guide-step.cu", &code) + "nvcc -c guide-step.cu\n",
        Action::Submit => {
            let submit = Script::parse(&code).syntax().unwrap_or(SYNTAXES[0]).reader_command(step.options.dry);
            fed("cat > guide-job.sh", &code) + submit + " guide-job.sh\n"
        }
    }
}

/// What is typed at a program's prompt becomes the input of the command that started it.
fn transcript(commands: &[Command]) -> String {
    let is_input = |command: &Command| matches!(command.prompt, Prompt::Program(_));
    let one = |group: &[Command]| {
        let lines =
            |commands: &[Command]| commands.iter().flat_map(|command| [&*command.text, "\n"]).collect::<String>();
        match group {
            [first, ..] if is_input(first) => lines(group).lines().flat_map(|line| ["# Type: ", line, "\n"]).collect(),
            [first, input @ ..] if !input.is_empty() => fed(&first.text, &lines(input)),
            _ => lines(group),
        }
    };
    commands.chunk_by(|_, next| is_input(next)).map(one).collect()
}

/// `command` with `text` as its input, in a here-document that no line of `text` can end.
fn fed(command: &str, text: &str) -> String {
    let mut end = "END".to_owned();
    while text.lines().any(|line| line == end) {
        end.push('_');
    }
    format!("{command} <<'{end}'\n{text}{end}\n")
}

fn quoted_path(path: &str) -> String {
    let (home, rest) = path.strip_prefix("~/").map_or(("", path), |rest| ("~/", rest));
    format!("{home}{}", shlex::try_quote(rest).unwrap_or_default())
}
