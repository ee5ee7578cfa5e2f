//! A guide made ready for one cluster: what will run, in what order, with which placeholders filled.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Access;
use super::output::Redactor;
use crate::config::Fill;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::syntax::Line;
use crate::guide::{self, Action, Entry, Guide, Intent, Part, Step};
use crate::markdown::Source;
use crate::record::Store;

/// What the command line asks of every guide.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub update: bool,
    pub no_skip: bool,
    pub until: Option<String>,
    pub fills: Vec<(String, String)>,
}

pub struct Plan<'a> {
    pub source: Source,
    pub guide: Guide,
    pub(super) request: &'a Request,
    pub(super) cluster: &'a str,
    root: &'a std::path::Path,
    /// Those of the project, the cluster and the command line that the guide uses.
    fills: BTreeMap<String, String>,
    pub(super) redactor: Redactor,
}

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Step(Task<'a>),
    Login,
}

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub step: &'a Step,
    /// The page that the step is on.
    pub page: &'a str,
    /// Its index among the guide's steps. A prerequisite's step has none.
    pub index: Option<usize>,
}

impl<'a> Item<'a> {
    pub fn task(&self) -> Option<Task<'a>> {
        if let Self::Step(task) = self { Some(*task) } else { None }
    }
}

impl<'a> Plan<'a> {
    pub fn new(access: &'a Access, request: &'a Request, source: Source, guide: Guide) -> Result<Self> {
        let redactor = Redactor::of_environment(&access.config.settings.secrets);
        let mut plan = Self {
            source,
            guide,
            request,
            cluster: &access.cluster.name,
            root: &access.config.root,
            fills: BTreeMap::new(),
            redactor,
        };
        if let Some(id) = &request.until {
            let ids = || plan.guide.steps_on(plan.cluster).filter_map(|step| step.options.id.as_deref());
            if !ids().any(|known| known == id) {
                let error = Diagnostic::error(format!("{} has no step with the id `{id}`", plan.guide.path));
                return Err(error.help("give a step that `id=`").suggest(id, ids()));
            }
        }
        plan.fills = plan.used_fills(access)?;
        for task in plan.tasks() {
            plan.check_placeholders(access, task)?;
        }
        let own = plan
            .tasks()
            .into_iter()
            .flat_map(|task| task.step.options.fills.iter().filter(|(text, _)| task.step.code().contains(text)));
        for (text, value) in own.cloned().chain(plan.fills.clone()).collect::<Vec<_>>() {
            plan.redactor.show_as(&value, &text);
        }
        Ok(plan)
    }

    /// Fails if the record of a run could not be kept.
    pub fn check_record(&self, access: &Access) -> Result<()> {
        match self.request.until {
            Some(_) => Ok(()),
            None => Store::new(&access.config.root).check_writable(&self.guide.path, self.cluster),
        }
    }

    /// What runs in each scratch home.
    pub(super) fn parts(&self) -> Vec<Vec<Item<'_>>> {
        let mut parts = Vec::new();
        for part in &self.guide.parts {
            let (mut items, mut cleanups) = (Vec::new(), Vec::new());
            self.add_part(&self.guide, part, &mut items, &mut cleanups);
            let is_last = |item: &Item| matches!(item, Item::Step(task) if task.index.is_some() && task.step.options.id.is_some() && task.step.options.id == self.request.until);
            let last = items.iter().position(is_last);
            if let Some(last) = last {
                // What the steps so far have made must still be cleaned up.
                let after = items.split_off(last + 1);
                let has_run = |id: &String| {
                    items
                        .iter()
                        .any(|item| matches!(item, Item::Step(task) if task.step.options.id.as_ref() == Some(id)))
                };
                let due = after.into_iter().filter(
                    |item| matches!(item, Item::Step(task) if task.step.options.cleanup.as_ref().is_some_and(has_run)),
                );
                cleanups.splice(..0, due.collect::<Vec<_>>());
            }
            if items.iter().any(|item| matches!(item, Item::Step(task) if task.index.is_some())) {
                parts.push([items, cleanups].concat());
            }
            if last.is_some() {
                break;
            }
        }
        parts
    }

    /// A prerequisite runs whole in the home of the part that needs it, and its cleanups wait for that part's end.
    fn add_part<'g>(&self, guide: &'g Guide, part: &'g Part, items: &mut Vec<Item<'g>>, cleanups: &mut Vec<Item<'g>>) {
        if let Some(after) = &part.after {
            for (number, part) in after.guide.parts.iter().enumerate() {
                items.extend((number > 0).then_some(Item::Login));
                self.add_part(&after.guide, part, items, cleanups);
            }
        }
        let is_own = guide.path == self.guide.path;
        for entry in &part.entries {
            match *entry {
                Entry::Login => items.push(Item::Login),
                Entry::Step(index) if guide.steps[index].exists_on(self.cluster) => {
                    let task = Task { step: &guide.steps[index], page: &guide.path, index: is_own.then_some(index) };
                    if !is_own && task.step.options.cleanup.is_some() { &mut *cleanups } else { &mut *items }
                        .push(Item::Step(task));
                }
                Entry::Step(_) => {}
            }
        }
    }

    fn tasks(&self) -> Vec<Task<'_>> {
        self.parts().iter().flatten().filter_map(Item::task).collect()
    }

    pub(super) fn digest(&self) -> String {
        blake3::hash(self.source.text.as_bytes()).to_hex().to_string()
    }

    /// Setting up a module system can take longer than all of a simple guide.
    pub(super) fn may_use_modules(&self) -> bool {
        let is_plain = |item: &Item| {
            item.task().map(|task| task.step).is_some_and(|step| {
                let is_typed = !step.commands().is_empty() && step.options.needs.is_empty();
                is_typed
                    && step.commands().iter().all(|command| Intent::of(&self.fill(step, &command.text), &[]).is_plain)
            })
        };
        !self.parts().iter().flatten().all(is_plain)
    }

    /// Whether anything that the guide types, writes or copies holds `word`.
    pub(super) fn mentions(&self, word: &str) -> bool {
        let copies = |task: &Task, path: &String| {
            let files = guide::copied_files(self.root, task.page, path).unwrap_or_default();
            files.iter().any(|file| memchr::memmem::find(&file.content, word.as_bytes()).is_some())
        };
        let holds = |task: &Task| {
            self.fill(task.step, &task.step.code()).contains(word)
                || task.step.options.copy.iter().any(|path| copies(task, path))
        };
        self.tasks().iter().any(holds)
    }

    fn used_fills(&self, access: &Access) -> Result<BTreeMap<String, String>> {
        let mut given: BTreeMap<&String, Fill> = access
            .config
            .settings
            .fill
            .iter()
            .chain(&access.cluster.fill)
            .map(|(text, fill)| (text, fill.clone()))
            .collect();
        given.extend(self.request.fills.iter().map(|(text, value)| (text, Fill::Text(value.clone()))));
        let tasks = self.tasks();
        let mut fills = BTreeMap::new();
        for (text, fill) in given.into_iter().filter(|(text, _)| !text.is_empty()) {
            let uses = |task: &&Task| {
                fillable(task.step).contains(text) && !task.step.options.fills.iter().any(|(own, _)| own == text)
            };
            let Some(task) = tasks.iter().find(uses) else { continue };
            let value = match fill {
                Fill::Text(value) => value,
                Fill::Variable { env } => std::env::var(&env).map_err(|_| {
                    self.error_in(
                        access,
                        *task,
                        text,
                        format!("`{text}` is to be filled from ${env}, which is not set"),
                    )
                    .help(format!("export {env}, or pass --fill '{text}=>VALUE'"))
                })?,
            };
            fills.insert(text.clone(), value);
        }
        Ok(fills)
    }

    fn check_placeholders(&self, access: &Access, task: Task) -> Result<()> {
        let code = task.step.code();
        let for_the_shell = match &task.step.action {
            _ if !code.contains('<') => Vec::new(),
            Action::Transcript(commands) | Action::Commands(commands) => commands
                .iter()
                .filter(|command| command.prompt.of_program().is_none())
                .map(|command| &command.text)
                .collect(),
            Action::Script | Action::File { .. } if is_shell_script(&code) => vec![&code],
            Action::Submit if is_shell_script(&code) || !code.starts_with("#!") => vec![&code],
            _ => Vec::new(),
        };
        for text in for_the_shell.into_iter().map(|text| self.fill(task.step, text)) {
            if let Some(word) = Line::scan(&text).placeholders.first().map(|span| &text[span.clone()]) {
                return Err(self
                    .error_in(
                        access,
                        task,
                        word,
                        format!("`{word}` is not filled in, and the shell would take it for a redirection"),
                    )
                    .help(format!("pass --fill '{word}=>VALUE', or add it to [fill] in runbook.toml")));
            }
        }
        Ok(())
    }

    fn error_in(&self, access: &Access, task: Task, word: &str, message: String) -> Diagnostic {
        let other = task.index.is_none().then(|| Source::read(&access.config.root, task.page).ok()).flatten();
        let source = other.as_ref().unwrap_or(&self.source);
        let found = task
            .step
            .fence
            .lines
            .iter()
            .find_map(|line| Some(line.span.start + source.text.get(line.span.clone())?.find(word)?));
        Diagnostic::error(message)
            .at(source.place(found.map_or(task.step.span.clone(), |start| start..start + word.len())))
    }

    fn fills_of<'s>(&'s self, step: &'s Step) -> impl Iterator<Item = (&'s String, &'s String)> {
        self.fills.iter().chain(step.options.fills.iter().map(|(text, value)| (text, value)))
    }

    /// In one pass, so that no value is itself filled. The longest placeholder wins, and a step's own over the others.
    pub(super) fn fill(&self, step: &Step, mut text: &str) -> String {
        let mut filled = String::new();
        loop {
            let found =
                self.fills_of(step).filter_map(|(word, value)| Some((text.find(word.as_str())?, word.len(), value)));
            let Some((start, length, value)) = found.max_by_key(|(start, length, _)| (usize::MAX - start, *length))
            else {
                return filled + text;
            };
            filled.push_str(&text[..start]);
            filled.push_str(value);
            text = &text[start + length..];
        }
    }

    /// The placeholders that are filled in a step.
    pub(super) fn filled_in(&self, step: &Step) -> Vec<String> {
        let mut words: Vec<String> =
            self.fills_of(step).map(|(word, _)| word.clone()).filter(|word| fillable(step).contains(word)).collect();
        words.sort();
        words.dedup();
        words
    }

    /// What would run, for `--dry-run`.
    pub fn describe(&self) -> String {
        let secrets = self.redactor.secrets_only();
        let mut text = String::new();
        for items in self.parts() {
            let _ = writeln!(text, "# {} on {}, in a new shell", self.guide.path, self.cluster);
            for item in items {
                let Item::Step(Task { step, page, .. }) = item else {
                    text.push_str("\n# log out and in again\n");
                    continue;
                };
                let what = if step.commands().is_empty() { format!(": {}", step.title()) } else { String::new() };
                let needs: String = step.options.needs.iter().map(|need| format!(", given {need}")).collect();
                let _ = write!(
                    text,
                    "\n# {page}:{}{what}{needs}\n{}",
                    step.line,
                    secrets.clean(&self.fill(step, &step.code()))
                );
            }
            text.push('\n');
        }
        text
    }
}

/// All of a step's text in which placeholders are filled.
fn fillable(step: &Step) -> String {
    let path = if let Action::File { path } = &step.action { path.as_str() } else { "" };
    let replies = step.options.answers.iter().map(|(_, reply)| reply.as_str());
    [step.code().as_str(), path].into_iter().chain(replies).collect::<Vec<_>>().join("\n")
}

fn is_shell_script(code: &str) -> bool {
    let shebang = code.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    shebang.split(['/', ' ']).any(|word| ["bash", "sh", "dash", "ksh", "zsh"].contains(&word))
}
