//! Follows a page's commands on paper, to tell whether they can pass in an empty home.
//!
//! A command passes only if its program is one that is known here to stay in that home, or one that the page creates,
//! or one that the site has declared. So what nobody has thought of is left unmarked, until the cluster has been asked.

mod jobs;
mod outside;
mod printed;

use std::sync::LazyLock;

use regex::Regex;

pub use self::outside::values_in;
use self::outside::{
    SYSTEM_FILES, is_outside, is_plain_copy, is_search_path, may_write, only_reads, risk_of, writes_to,
};
use super::obstacle::{Content, Obstacle};
use super::risk;
use super::workspace::Workspace;
use crate::bash::{Line, Simple};
use crate::example::passage::{Kind, Passage};
use crate::example::{Call, Example};
use crate::guide::{Intent, Options};
use crate::names::{is_in, last_part};
use crate::placeholder::{is_job_id, looks_made_up};
use crate::scheduler::request::{Request, Word, operands};
use crate::scheduler::words::{asks_for_a_job, is_scheduler_command, only_shows};
use crate::scheduler::{WORDS, announced_ids};

/// These take no files.
const PLAIN: &str = ": [ basename break continue date declare dirname echo exit export expr free getconf groups \
    hostname id let local locale lscpu nproc printenv printf ps pwd seq set shopt test true ulimit umask uname \
    unset uptime wait whoami";
/// These read each of their operands, and their input if they have none.
const READERS: &str = "cat column cut diff head md5sum sha256sum sort tail uniq wc";
/// Likewise, after a first operand that is a pattern or a program.
const EDITORS: &str = "awk egrep grep sed";
/// These look at each of their operands, and need none.
const VIEWERS: &str = "df du file getfacl ldd ls readlink realpath stat";
/// With no operand, these show a prompt of their own. In an interactive job, only the time limit would end that wait.
const INTERPRETERS: &str = "R bc ghci gnuplot idl ipython irb julia lua maple math matlab octave python python2 \
    python3 sage sas spark-shell sqlite3 stata tclsh";
const COMPILERS: &str = "c++ cc g++ gcc gfortran mpic++ mpicc mpicxx mpif90 mpifort";
/// Where pip installs, as a path of the workspace. Python reads it.
const PACKAGES: &str = ".local/lib";
const LONGEST_SLEEP: f64 = 60.0;

static COUNTED_LOOP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bfor \w+ in (?:\$\(seq (?:1 )?|\{1\.\.)([0-9]+)[)}]").unwrap());

/// The state while one block is followed.
struct Walk<'w, 'a> {
    workspace: &'w mut Workspace<'a>,
    found: Vec<Obstacle>,
    /// How often the current passage goes through its loop, as far as that is spelled out.
    turns: f64,
    /// What speaks against running the text that the current passage prints.
    printed: Vec<Obstacle>,
}

/// What stands in the way of these commands. The workspace is then as it would be after them.
pub fn follow(workspace: &mut Workspace, example: &Example) -> Vec<Obstacle> {
    let leads_out = |(name, value): &(&str, &str)| !is_search_path(name, value) && is_outside(workspace, value);
    if let Some((name, _)) = variables_set(example).find(leads_out) {
        workspace.shell.leads_out = Some(name.to_owned());
    }
    let repointed = example.passages.iter().find_map(|passage| workspace.repointed_by(&passage.text));
    workspace.shell.repointed = workspace.shell.repointed.take().or(repointed);
    let risk = |name| Obstacle::Risk(format!("the page may point `${name}` outside the scratch home"));
    let found = Vec::from_iter(workspace.shell.repointed.as_ref().map(risk));
    let mut walk = Walk { workspace, found, turns: 1.0, printed: Vec::new() };
    for (index, passage) in example.passages.iter().enumerate() {
        let has_script = example.passages.get(index + 1).is_some_and(|next| next.kind == Kind::Document);
        walk.passage(passage, example.calls.iter().filter(|call| call.origin.0 == index), has_script);
    }
    let mut found = Vec::new();
    for obstacle in walk.found {
        found.extend((!found.contains(&obstacle)).then_some(obstacle));
    }
    found
}

/// The name and the value of each variable that a block sets.
pub fn variables_set(example: &Example) -> impl Iterator<Item = (&str, &str)> {
    let words = example.passages.iter().flat_map(|passage| passage.text.split([' ', '\n', ';']));
    let is_name =
        |name: &str| name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    words
        .filter_map(|word| word.split_once('='))
        .filter(move |(name, _)| is_name(name))
        .map(|(name, value)| (name, value.trim_matches(['"', '\''])))
}

/// Whether a program works the same whatever modules are loaded.
pub fn needs_no_set_up(program: &str) -> bool {
    [PLAIN, READERS, EDITORS, VIEWERS, "alias cd chmod cp mkdir mv tar touch"].iter().any(|list| is_in(list, program))
        || is_scheduler_command(program) && !asks_for_a_job(program)
}

impl Walk<'_, '_> {
    fn passage<'c>(&mut self, passage: &Passage, calls: impl Iterator<Item = &'c Call>, has_script: bool) {
        if passage.fails {
            self.found.push(Obstacle::other("the page shows an error below it"));
        }
        if passage.line.unexpected.is_some() {
            self.found.push(Obstacle::other("bash cannot parse it"));
        }
        if ["$1", "${1", "$@"].iter().any(|name| {
            passage.text.match_indices(name).any(|(at, _)| passage.is_bare(at) || passage.text[..at].ends_with('"'))
        }) {
            self.found.push(Obstacle::other("it needs arguments"));
        }
        if passage.line.backgrounds && !passage.line.commands.iter().any(|command| command.program() == "wait") {
            self.found.push(Obstacle::Risk("it leaves a command running in the background".to_owned()));
        }
        // What such a pattern finds depends on the reader's own files and variables.
        let searches_the_account = |pair: &[Simple]| {
            is_in("env ls printenv ps", pair[0].program()) && pair[1].program().ends_with("grep") && !pair[1].may_fail
        };
        if passage.line.commands.windows(2).any(searches_the_account) {
            self.found.push(Obstacle::doubt("its `grep` may find nothing"));
        }
        self.turns = COUNTED_LOOP.captures(&passage.text).and_then(|found| found[1].parse().ok()).unwrap_or(1.0);
        self.printed = printed::risks(self.workspace, &passage.line);
        let runs_its_input = |command: &Simple| {
            command.fed && (is_in("bash sh python python3", command.program()) || asks_for_a_job(command.program()))
        };
        if passage.line.commands.iter().any(runs_its_input) {
            self.found.extend(self.printed.clone());
        }
        self.redirections(&passage.line, has_script);
        for call in calls {
            if risk::only_fetches(call) {
                self.fetch(call.program(), &Vec::from_iter(call.arguments()));
            } else if risk::installs_for_oneself(call, self.workspace.shell.surroundings.has_own_python) {
                self.workspace.shell.fetched.push(PACKAGES.to_owned());
            } else {
                self.command(&call.words, &passage.line.commands[call.origin.1]);
            }
        }
        let shown = passage.output.as_ref().map_or("", |output| &output.text);
        self.workspace.shell.ids.extend(announced_ids(shown, false).into_iter().map(String::from));
    }

    /// The commands in a here-document are followed where they stand, so the file that it makes needs no second look.
    fn redirections(&mut self, line: &Line, has_script: bool) {
        for target in line.targets.iter().filter(|target| !target.starts_with("/dev/")) {
            if has_script { self.write(target, Vec::new()) } else { self.write_printed(target) }
        }
        line.inputs.iter().for_each(|input| drop(self.read(input)));
    }

    /// A file with what the passage prints.
    fn write_printed(&mut self, name: &str) {
        // It may be appended to what the file holds.
        let before = self.workspace.resolve(name).and_then(|path| self.workspace.get(&path)).unwrap_or_default();
        let risks =
            before.into_iter().filter(|found| matches!(found, Obstacle::Risk(_)) && !self.printed.contains(found));
        let content = risks.chain(self.printed.clone()).chain([Obstacle::UnknownProgram(name.to_owned())]).collect();
        self.write(name, content);
    }

    fn write(&mut self, name: &str, content: Content) {
        match self.workspace.resolve(name) {
            Some(path) => {
                if let Some((directory, _)) =
                    path.rsplit_once('/').filter(|(directory, _)| self.workspace.get(directory).is_none())
                {
                    self.found.push(Obstacle::MissingFile(format!("{directory}/")));
                }
                self.workspace.put(path, content);
            }
            None => {
                self.found.push(Obstacle::Risk(format!("it writes to `{name}`, which may be outside the scratch home")))
            }
        }
    }

    fn read(&mut self, name: &str) -> Content {
        let path = self.workspace.resolve(name);
        let content = path.as_ref().and_then(|path| self.workspace.get(path));
        self.workspace.used.extend(path);
        if content.is_none() && !SYSTEM_FILES.iter().any(|start| name.starts_with(start)) {
            self.found.push(Obstacle::MissingFile(name.to_owned()));
        }
        content
            .unwrap_or_else(|| Vec::from_iter(name.starts_with('/').then(|| Obstacle::UnknownProgram(name.to_owned()))))
    }

    /// A program that may do anything with its arguments.
    fn unknown(&mut self, program: &str, arguments: &[&str]) {
        self.found.extend(risk::of_unknown(program, arguments));
        let values = arguments.iter().flat_map(|word| values_in(word));
        let of_variable = self.workspace.shell.leads_out.as_ref().map(|name| writes_to(program, &format!("${name}")));
        self.found.extend(risk_of(self.workspace, program, arguments).or(of_variable));
        // It will want an example's file that it names, wherever among the examples that is.
        let is_an_example = |name: &&str| self.workspace.examples.is_some_and(|all| all.has_one_named(name));
        let is_here = |name: &str| self.workspace.resolve(name).is_some_and(|path| self.workspace.get(&path).is_some());
        let elsewhere = values.clone().filter(|name| is_file_name(name) && !is_here(name)).filter(is_an_example);
        self.found.extend(Vec::from_iter(elsewhere.map(|name| Obstacle::MissingFile(name.to_owned()))));
        for path in Vec::from_iter(values.filter_map(|value| self.workspace.resolve(value))) {
            let content = self.workspace.get(&path).unwrap_or_default();
            self.found.extend(content.into_iter().filter(|found| matches!(found, Obstacle::Risk(_))));
            self.workspace.used.push(path);
        }
    }

    fn fetch(&mut self, program: &str, arguments: &[&str]) {
        let url = arguments.iter().position(|word| word.starts_with("https://")).unwrap_or_default();
        let named = match program {
            "git" => arguments.get(url + 1).filter(|word| !word.starts_with('-')),
            _ => arguments
                .iter()
                .skip_while(|word| {
                    !is_in("-o -Lo --output --output-document", word) && (program, **word) != ("wget", "-O")
                })
                .nth(1),
        };
        let name = named.copied().unwrap_or(last_part(arguments[url].trim_end_matches('/')).trim_end_matches(".git"));
        if looks_made_up(arguments[url].split('/').nth(2).unwrap_or_default()) {
            self.found.push(Obstacle::other("its address is only an example"));
        }
        if program == "git" && self.workspace.examples.is_some_and(|own| own.setting.name() == name) {
            return self.found.push(Obstacle::other("the page's `[[start]]` makes this copy"));
        }
        self.write(name, vec![Obstacle::Risk("it runs a download".to_owned())]);
        self.workspace.shell.fetched.extend(self.workspace.resolve(name));
    }

    fn run(&mut self, name: &str) {
        let before = self.found.len();
        let content = self.read(name);
        if self.found.len() == before {
            self.found.extend(content);
            self.workspace.used.extend(self.workspace.needs.get(last_part(name)).cloned().unwrap_or_default());
        }
    }

    /// `simple` is the whole command, of which `words` may be the part that a launcher starts.
    fn command(&mut self, words: &[Word], simple: &Simple) {
        let all: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let Some((&written, arguments)) = all.split_first() else { return };
        let program = written.strip_prefix("/usr").unwrap_or(written).strip_prefix("/bin/").unwrap_or(written);
        let names: Vec<&str> = arguments.iter().copied().filter(|word| !word.starts_with(['-', '+'])).collect();
        self.workspace.used.extend(program.starts_with("python").then(|| PACKAGES.to_owned()));
        let only_asks = matches!(arguments, ["--version" | "--help" | "-V"]);
        let (unknown, settings) = (Obstacle::UnknownProgram(program.to_owned()), &self.workspace.config.settings);
        let opens = |shells| Intent::of(&all.join(" "), shells).depth_change();
        let turns = if simple.nested { self.turns } else { 1.0 };
        match program {
            // A placeholder is reported as that.
            _ if program.starts_with('<') => {}
            _ if is_in(INTERPRETERS, program) && names.is_empty() && !simple.fed && !only_asks => {
                self.found.push(Obstacle::Risk(format!("this `{program}` {}", risk::PERSON)))
            }
            _ if settings.audit.programs.iter().any(|own| own == program) => {
                self.found.extend(risk_of(self.workspace, program, arguments));
                names.iter().filter(|name| is_file_name(name)).for_each(|name| drop(self.read(name)));
            }
            _ if !settings.shells.is_empty() && opens(&settings.shells) > opens(&[]) => {
                self.workspace.shell.has_job = true
            }
            _ if program.contains('/') => {
                self.run(program);
                self.unknown(program, arguments);
            }
            _ if asks_for_a_job(program) && !only_asks => self.job(words, simple),
            _ if is_scheduler_command(program) || only_shows(&all) => {
                self.found.extend(jobs::of_query(self.workspace, &all));
                jobs::stand_ins(&all).into_iter().for_each(|word| self.stand_in(word));
            }
            "module" | "ml" => self.module(&names),
            "sleep" if names.iter().filter_map(|time| seconds(time)).sum::<f64>() * turns >= longest_step() => {
                self.found.push(Obstacle::other("it sleeps for longer than a step may take"))
            }
            "sleep" if simple.nested => self.found.push(Obstacle::doubt("its loop may take long")),
            "sleep" if names.iter().all(|time| seconds(time).is_some_and(|time| time <= LONGEST_SLEEP)) => {}
            "make" if names.is_empty() => self.run("Makefile"),
            "tar"
                if let [flags, archive, files @ ..] = arguments
                    && flags.ends_with('f')
                    && !flags.starts_with("--")
                    && flags.contains('c') =>
            {
                files.iter().for_each(|name| drop(self.read(name)));
                self.write(archive, Vec::new());
            }
            "tr" if simple.fed => {}
            "env" if arguments.is_empty() => {}
            "taskset" if let ["-p" | "-cp" | "-pc", _] = arguments => {}
            "numactl" if let ["-H" | "--hardware" | "-s" | "--show"] = arguments => {}
            "which" | "type" => {
                let is_known = |name: &&str| {
                    is_in(COMPILERS, name)
                        || is_scheduler_command(name)
                        || ["python", "python3", "module"].contains(name)
                };
                self.found.extend(
                    names
                        .into_iter()
                        .filter(|name| !is_known(name))
                        .map(|name| Obstacle::UnknownProgram(name.to_owned())),
                );
            }
            "cd" => match names.first().map_or(Some(String::new()), |name| self.workspace.resolve(name)) {
                Some(path) => {
                    self.read(names.first().unwrap_or(&"~"));
                    self.workspace.shell.directory = path;
                }
                None if WORDS.iter().any(|words| names[0].contains(words.directory_variable))
                    && !names[0].contains("..") => {}
                None => self
                    .found
                    .push(Obstacle::Risk(format!("it works in `{}`, which may be outside the scratch home", names[0]))),
            },
            "mkdir" | "touch" | "tee" => {
                for name in names {
                    let parents =
                        name.match_indices('/').map(|(at, _)| &name[..at]).filter(|_| arguments.contains(&"-p"));
                    parents.for_each(|parent| self.workspace.create(parent, Vec::new()));
                    self.write_printed(name);
                }
            }
            "cp" | "mv"
                if let [from, to] = names[..]
                    && is_plain_copy(arguments) =>
            {
                let content = self.read(from);
                self.write(to, content);
                if program == "mv" && self.workspace.resolve(from).is_none() {
                    self.write(from, Vec::new());
                }
            }
            "chmod" => {
                let files =
                    names.iter().skip(usize::from(!arguments.first().is_some_and(|mode| mode.starts_with(['+', '-']))));
                for name in files {
                    let content = self.read(name);
                    self.write(name, content);
                }
            }
            "bash" | "sh" | "source" | "." | "python" | "python3" => match arguments {
                _ if only_asks => {}
                ["-c", commands] if program.ends_with("sh") => self.inline(commands),
                ["-c", code] if program.starts_with("python") => {
                    self.found.extend(super::program::obstacle("python", &code.replace(';', "\n")));
                    self.unknown(program, &[]);
                }
                [file, rest @ ..] if !file.starts_with('-') => {
                    let (before, is_sourced) = (self.found.len(), is_in("source .", program));
                    self.run(file);
                    self.unknown(file, rest);
                    self.workspace.shell.surroundings.has_own_python |= is_sourced && risk::is_own_python(file);
                    self.workspace.shell.surroundings.is_lost |= is_sourced && self.found.len() > before;
                }
                _ => {
                    self.found.push(Obstacle::doubt(format!("runbook cannot tell what this `{program}` runs")));
                    self.unknown(program, arguments);
                }
            },
            "mpirun" | "mpiexec"
                if let ["-n" | "-np", count, ..] = arguments
                    && count.parse().is_ok_and(|count: u8| count <= 4) =>
            {
                self.command(&words[3..], simple);
            }
            _ if is_in(COMPILERS, program) => self.compile(program, arguments, only_asks),
            "alias" => self.found.extend(risk_of(self.workspace, program, arguments)),
            _ if is_in(PLAIN, program) => {}
            _ if is_in(READERS, program) || is_in(EDITORS, program) || is_in(VIEWERS, program) => {
                if may_write(program, arguments) {
                    // A pattern of `sed`, as in `/^#/d`, only looks like a path.
                    let is_first = program == "sed"
                        && names.len() > 1
                        && !arguments
                            .iter()
                            .any(|word| word.starts_with("--e") || word.starts_with("-e") && word.len() > 2);
                    let is_pattern = |word: &&str| is_first && names[0] == *word && !may_write(program, &[word]);
                    self.found.push(unknown);
                    self.unknown(program, &Vec::from_iter(arguments.iter().copied().filter(|word| !is_pattern(word))));
                }
                let files = names.iter().skip(usize::from(is_in(EDITORS, program)));
                let files: Vec<_> = files.filter(|name| name.contains(char::is_alphabetic) && name.len() > 1).collect();
                let reads_itself = names.contains(&"$0");
                if files.is_empty() && !simple.fed && !reads_itself && !is_in(VIEWERS, program) {
                    self.found.push(Obstacle::Risk(format!("this `{program}` waits for a person at the terminal")));
                }
                files
                    .into_iter()
                    .filter(|name| !simple.fed || is_file_name(name))
                    .for_each(|name| drop(self.read(name)));
            }
            _ => {
                self.found.push(unknown);
                self.unknown(program, arguments);
            }
        }
    }

    /// Notes a word that stands for a name of the reader's, unless the settings fill it.
    fn stand_in(&mut self, word: &str) {
        let is_known = is_job_id(word) && self.workspace.shell.has_job;
        if !(word.contains('<') || super::placeholders::is_filled(self.workspace.config, word) || is_known) {
            self.found.push(Obstacle::Placeholder(word.to_owned()));
        }
    }

    /// `names` starts with the subcommand, if there is one.
    fn module(&mut self, names: &[&str]) {
        // Some sites have modules such as `partition/G` and `r`.
        let is_variant = |name: &str| last_part(name).len() == 1;
        let made_up = names.iter().filter(|name| name.contains(['$', '[']) || looks_made_up(name) && !is_variant(name));
        let is_in_the_home =
            |name: &&&str| name.contains('/') && name.contains("HOME") && !is_outside(self.workspace, name);
        Vec::from_iter(made_up.filter(|name| !is_in_the_home(name))).into_iter().for_each(|name| self.stand_in(name));
        match names {
            ["save" | "s", name] => self.workspace.create(&format!("~/collection {name}"), Vec::new()),
            ["restore" | "r", name] if self.workspace.get(&format!("collection {name}")).is_none() => {
                self.found.push(Obstacle::doubt(format!("no step saves the collection `{name}`")));
            }
            ["source" | "edit" | "sh-to-mod", .., name] => self.run(name),
            _ => {}
        }
    }

    /// The commands in a string, as after `bash -c`.
    fn inline(&mut self, commands: &str) {
        let line = Line::scan(commands);
        self.redirections(&line, false);
        for simple in &line.commands {
            self.command(
                &Vec::from_iter(simple.words.iter().map(|text| Word { text: text.clone(), span: 0..0 })),
                simple,
            );
        }
    }

    fn job(&mut self, words: &[Word], simple: &Simple) {
        self.workspace.shell.has_job = true;
        let request = Request::of_command(words, false);
        let rest = operands(words, request.as_ref());
        let all: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        self.found.extend(jobs::of_options(self.workspace, &all[..all.len() - rest.len()], request.as_ref()));
        let submitter = WORDS.iter().find(|known| known.submit == last_part(all[0]));
        match (submitter, rest.first()) {
            _ if jobs::opens_a_shell(&all) => {}
            (Some(known), _) if let Some(commands) = (known.inline_script)(&all) => self.inline(commands),
            (Some(_), Some(script)) => self.run(&script.text),
            (None, Some(_)) => self.command(rest, simple),
            (_, None) if simple.fed => {}
            (_, None) => self.found.push(Obstacle::other(format!("this `{}` names nothing to run", all[0]))),
        }
    }

    fn compile(&mut self, program: &str, arguments: &[&str], only_asks: bool) {
        let pairs = [""].iter().chain(arguments).zip(arguments);
        let others =
            pairs.filter(|(before, word)| **before != "-o" && !only_reads(before, word)).map(|(_, word)| *word);
        self.found.extend(risk_of(self.workspace, program, &Vec::from_iter(others)));
        let output = arguments.iter().position(|word| *word == "-o").and_then(|at| arguments.get(at + 1));
        let sources = arguments.iter().filter(|word| !word.starts_with('-') && Some(*word) != output);
        let sources: Vec<&str> = sources.copied().collect();
        if sources.is_empty() && !only_asks {
            self.found.push(Obstacle::doubt("it names nothing to compile"));
        }
        let content: Content = sources.iter().flat_map(|name| self.read(name)).collect();
        self.found.extend(content.iter().cloned());
        match (output, arguments.contains(&"-c")) {
            (Some(name), _) => self.write(name, content),
            (None, false) => self.write("a.out", content),
            (None, true) => sources
                .iter()
                .filter_map(|name| name.rsplit_once('.'))
                .for_each(|(stem, _)| self.write(&format!("{stem}.o"), content.clone())),
        }
    }
}

/// An operand of `sleep`.
fn seconds(time: &str) -> Option<f64> {
    let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86400.0), ("", 1.0)];
    units.into_iter().find_map(|(unit, factor)| Some(time.strip_suffix(unit)?.parse::<f64>().ok()? * factor))
}

fn longest_step() -> f64 {
    Options::default().timeout.0.as_secs_f64()
}

/// True for `input.dat` and `runs/a`, and not for `1.5`.
fn is_file_name(word: &str) -> bool {
    word.contains('/') || word.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic))
}
