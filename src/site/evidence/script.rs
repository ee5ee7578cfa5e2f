//! A whole guide as one bash script, which does what a reader would do by typing it.

use std::fmt::Write;

use base64::Engine;
use serde::Serialize;

use super::view::PageView;
use crate::bash::fed;
use crate::config::FILE_NAME;
use crate::guide::{Action, Command, Entry, Intent, Move, Prompt, Runner, Status, Step, copied_files, expanding};
use crate::scheduler::request::{SYNTAXES, Script};
use crate::site::url;

const PREAMBLE: &str = "\
# Read this before you run it. The guide starts in your home directory, and writes its files there.
# The page was verified in a live shell, not as this script. Here nothing waits for a job that a command submits.
set -e
shopt -s expand_aliases
";

/// Start-up files are written for a shell that goes on after an error.
const LOG_IN: &str = "\
# As after logging in again.
cd
set +e
for profile in ~/.bash_profile ~/.bash_login ~/.profile /dev/null; do [ ! -r \"$profile\" ] || break; done
[ ! -r ~/.bashrc ] || grep -q bashrc \"$profile\" || . ~/.bashrc
. \"$profile\"
set -e
";
const NEW_SHELL: &str = "# As in a new shell.\nset +e\n[ ! -r ~/.bashrc ] || . ~/.bashrc\nset -e\n";

/// A `copy=` of more bytes than this is left for the reader to fetch.
const LARGEST_COPY: usize = 256 << 10;

#[derive(Serialize)]
pub(super) struct Piece {
    pub text: String,
    /// The reader's values replace the placeholders in it.
    fill: bool,
}

struct Writer<'v, 'a> {
    view: &'v PageView<'a>,
    cluster: &'v str,
    pieces: Vec<Piece>,
    /// How many shells the guide has opened and not left. Each takes its commands from a here-document.
    depth: usize,
    /// What ends those here-documents, before the depth.
    shell_end: String,
}

impl PageView<'_> {
    pub(super) fn script(&self, cluster: &str) -> Vec<Piece> {
        let code: String = self.guide.steps.iter().map(Step::code).collect();
        let mut shell_end = "END_OF_SHELL_".to_owned();
        while code.contains(&shell_end) {
            shell_end.push('_');
        }
        let mut writer = Writer { view: self, cluster, pieces: Vec::new(), depth: 0, shell_end };
        writer.own(&format!("#!/bin/bash -l\n# {}\n#\n{PREAMBLE}", self.page.facts.title.replace('\n', " ")));
        for (number, part) in self.guide.parts.iter().enumerate() {
            if number > 0 {
                writer.own("\n# What follows is independent of what came before.\ncd\n");
            }
            part.after.iter().for_each(|after| writer.own(&format!("\n# First follow the guide {}.\n", after.name)));
            if let Some(step) = self.guide.start_of(part) {
                step.options.copy.iter().for_each(|path| writer.copy(FILE_NAME, path));
                writer.guides(step.code());
            }
            let is_shown = |entry: &&Entry| match entry {
                Entry::Step(number) => self.guide.steps[*number].has_block() && !self.hidden.contains(number),
                Entry::Login => true,
            };
            for entry in part.entries.iter().filter(is_shown) {
                writer.own("\n");
                match *entry {
                    Entry::Login => {
                        writer.leave_to(0);
                        writer.own(LOG_IN);
                    }
                    Entry::Step(number) => writer.step(&self.guide.steps[number]),
                }
            }
            writer.leave_to(0);
        }
        writer.pieces
    }
}

impl Writer<'_, '_> {
    fn own(&mut self, text: &str) {
        self.pieces.push(Piece { text: text.to_owned(), fill: false });
    }

    fn guides(&mut self, text: String) {
        self.pieces.push(Piece { text, fill: true });
    }

    fn step(&mut self, step: &Step) {
        if !step.exists_on(self.cluster) {
            self.own(&format!("# Only on {}:\n", step.options.clusters.join(" and ")));
            return self.guides(shell_text(step).lines().flat_map(|line| ["# ", line, "\n"]).collect());
        }
        let (begin, end) = self.check_needs(step);
        self.own(begin);
        step.options.directory.iter().for_each(|path| self.guides(format!("cd {}\n", expanding(&format!("{path}/")))));
        step.options.copy.iter().for_each(|path| self.copy(&self.view.guide.path, path));
        let may_fail = step.options.exit != Status::Exactly(0);
        self.own(if may_fail { "set +e\n" } else { "" });
        let intent = |command: &Command| match command.prompt {
            Prompt::Program(_) => Intent::default(),
            _ => Intent::of(&command.text, &self.view.config.settings.shells),
        };
        let groups: Vec<_> = typed_together(step.commands()).map(|group| (group, intent(&group[0]))).collect();
        if groups.iter().all(|(_, intent)| intent.shell == Move::Stays) {
            self.guides(shell_text(step));
            self.own(end);
        } else {
            // No `if` can reach into another shell, so each command gets its own.
            self.own(end);
            for (place, (group, intent)) in groups.iter().enumerate() {
                let (depth, is_last) = (self.depth, place + 1 == groups.len());
                self.command(group, intent, may_fail && is_last, (begin, end));
                if step.options.alternatives && !is_last {
                    self.leave_to(depth);
                }
            }
        }
        self.own(if may_fail { "set -e\n" } else { "" });
    }

    /// Tests the step's `needs`, and returns the lines between which commands run only if those hold.
    fn check_needs(&mut self, step: &Step) -> (&'static str, &'static str) {
        if step.options.needs.is_empty() {
            return ("", "");
        }
        let provided = self.view.config.settings.cluster.get(self.cluster).map_or(&[][..], |cluster| &cluster.provides);
        self.own("is_skipped=\n");
        for need in &step.options.needs {
            let message = literal(&format!("A step is skipped: it needs {need}"));
            let test = need.test(provided);
            self.own(&format!("{{ {test}; }} >/dev/null 2>&1 || {{ is_skipped=yes; echo {message} >&2; }}\n"));
        }
        ("if [ -z \"$is_skipped\" ]; then :\n", "fi\n")
    }

    fn command(&mut self, group: &[Command], intent: &Intent, may_fail: bool, (begin, end): (&str, &str)) {
        match intent.shell {
            // With `exit=N`, a page shows that the shell is refused.
            Move::Opens if !may_fail => {
                self.depth += 1;
                self.guides(format!("{{\n{begin}{}\n{end}}}", group[0].text));
                // The shell reads the braces whole, so no command in them can take the later lines for its input.
                self.own(&format!(" <<'{}{}'\nset -e\n{{\n:\n", self.shell_end, self.depth));
            }
            Move::Replaces => self.own(NEW_SHELL),
            Move::Leaves => {
                if !intent.only_exits() {
                    self.guides(format!("(\n{}\n)\n", group[0].text));
                }
                match self.depth.checked_sub(1) {
                    Some(outer) => self.leave_to(outer),
                    None => self.own(LOG_IN),
                }
            }
            Move::Opens | Move::Stays => self.guides([begin, &typed(group), end].concat()),
        }
    }

    fn leave_to(&mut self, depth: usize) {
        while self.depth > depth {
            self.own(&format!("}} </dev/null\n{}{}\n", self.shell_end, self.depth));
            self.depth -= 1;
        }
    }

    /// The script carries the files, unless they are large or the site would not publish them.
    fn copy(&mut self, page: &str, path: &str) {
        let config = self.view.config;
        let files = copied_files(&config.root, page, path).unwrap_or_default();
        let top = url::join(page, path).unwrap_or_default();
        let is_public = files.iter().all(|file| config.may_publish(&format!("{}{}", url::directory(&top), file.path)));
        let mut text = String::new();
        if is_public && files.iter().map(|file| file.content.len()).sum::<usize>() <= LARGEST_COPY {
            for file in files {
                let path =
                    file.path.rsplit_once('/').map(|(directory, _)| format!("mkdir -p -- {}\n", literal(directory)));
                text += &(path.unwrap_or_default() + &written(&literal(&file.path), &file.content));
                text.extend(file.executable.then(|| format!("chmod +x -- {}\n", literal(&file.path))));
            }
        } else if let Some(name) = files.first().and_then(|file| file.path.split('/').next()) {
            let message =
                literal(&format!("This script needs {name} in the current directory. Ask for it, then run it again."));
            let _ = writeln!(text, "[ -e {} ] || {{ echo {message} >&2; exit 1; }}", literal(name));
        }
        self.own(&text);
    }
}

fn shell_text(step: &Step) -> String {
    let code = step.code();
    match &step.action {
        Action::Transcript(commands) => typed_together(commands).map(typed).collect(),
        Action::Commands(_) | Action::Table(_) | Action::Fact(_) => code,
        Action::File { path } => file(path, &code, step.options.append),
        Action::Script => fed("cat > guide-step", &code) + "chmod +x guide-step\n./guide-step\n",
        Action::Program(Runner::Command { ending, command }) => {
            let file = format!("guide-step.{ending}");
            fed(&format!("cat > {file}"), &code)
                + &command.replace("{file}", &file).replace("{program}", "./guide-step")
                + "\n"
        }
        Action::Program(Runner::Kernel) => fed("cat > guide-step.cu", &code) + "nvcc -c guide-step.cu\n",
        Action::Submit => {
            let scripts =
                if step.options.dry { crate::guide::trials(&code, &step.options.prompts) } else { vec![code] };
            let submit = |script: &String| {
                let command = Script::parse(script).syntax().unwrap_or(SYNTAXES[0]).reader_command(step.options.dry);
                fed("cat > guide-job.sh", script) + command + " guide-job.sh\n"
            };
            scripts.iter().map(submit).collect()
        }
    }
}

fn file(path: &str, content: &str, is_appended: bool) -> String {
    let (word, mut text) = (expanding(path), String::new());
    if path.contains('$') {
        // An unset variable would put the file at the top of the file system.
        let _ = writeln!(text, "(set -u; : {word})");
    }
    let directory =
        path.rsplit_once('/').map(|(directory, _)| directory).filter(|directory| !["", "~", "."].contains(directory));
    text.extend(directory.map(|directory| format!("mkdir -p -- {}\n", expanding(directory))));
    // The guide was verified in an empty home, but a reader's own settings may be in this file.
    if !is_appended && path.split('/').any(|name| name.starts_with('.') && ![".", ".."].contains(&name)) {
        let _ = writeln!(text, "[ ! -e {word} ] || [ -e {word}.before-guide ] || cp -p -- {word} {word}.before-guide");
    }
    text += &fed(&format!("cat {} {word}", if is_appended { ">>" } else { ">" }), content);
    text.extend((content.starts_with("#!") && !is_appended).then(|| format!("chmod +x -- {word}\n")));
    text
}

/// Each command for the shell, with what is then typed at the prompt of the program that it starts.
fn typed_together(commands: &[Command]) -> impl Iterator<Item = &[Command]> {
    commands.chunk_by(|_, next| matches!(next.prompt, Prompt::Program(_)))
}

/// What is typed at a program's prompt becomes the input of the command that started it.
fn typed(group: &[Command]) -> String {
    let lines = |commands: &[Command]| commands.iter().flat_map(|command| [&*command.text, "\n"]).collect::<String>();
    match group {
        [Command { prompt: Prompt::Program(_), .. }, ..] => {
            lines(group).lines().flat_map(|line| ["# Type: ", line, "\n"]).collect()
        }
        [first, input @ ..] if !input.is_empty() => fed(&format!("{{\n{}\n}}", first.text), &lines(input)),
        _ => lines(group),
    }
}

/// The commands that write exactly `content` to the file `word`.
fn written(word: &str, content: &[u8]) -> String {
    match std::str::from_utf8(content) {
        Ok(text) if text.is_empty() || text.ends_with('\n') && !text.contains(['\0', '\r']) => {
            fed(&format!("cat > {word}"), text)
        }
        _ => {
            let lines = content.chunks(57).map(|line| base64::engine::general_purpose::STANDARD.encode(line) + "\n");
            fed(&format!("base64 -d > {word}"), &lines.collect::<String>())
        }
    }
}

fn literal(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
