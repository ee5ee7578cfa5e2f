//! A guide made ready for one cluster: what will run, in what order, with which placeholders filled.

mod closing;
mod fills;
mod left_out;
mod order;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use super::Access;
use super::inside::Written;
use super::output::Redactor;
use crate::config::Fill;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{self, Action, Guide};
use crate::page::Source;
use crate::record::Store;
use crate::scheduler::words::cancel_commands;
pub(super) use left_out::LeftOut;
pub(super) use order::{Item, Task};

/// What the command line asks of every guide.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub update: bool,
    pub no_skip: bool,
    /// After a failure, the user is put into the shell.
    pub shell: bool,
    pub until: Option<String>,
    pub fills: Vec<(String, String)>,
}

pub struct Plan<'a> {
    pub source: Source,
    pub guide: Guide,
    pub(super) request: &'a Request,
    pub(super) cluster: &'a str,
    /// Those of the project, the cluster and the command line that the guide uses.
    fills: BTreeMap<String, String>,
    pub(super) redactor: Redactor,
    pub(super) written: Written,
    /// The site's own commands that open a shell.
    pub(super) shells: &'a [String],
    /// Something that it types, writes or copies names a command that cancels jobs.
    pub(super) may_cancel: bool,
    /// Likewise `runbook`.
    pub(super) may_run_runbook: bool,
    /// Only a draft has this. It counts the `exit` commands that were taken off the end of a step, by its index.
    held_exits: Option<BTreeMap<usize, usize>>,
}

impl<'a> Plan<'a> {
    pub fn new(access: &'a Access, request: &'a Request, source: Source, guide: Guide) -> Result<Self> {
        let redactor = Redactor::of_environment(&access.config.settings.secrets, &source.text);
        let mut plan = Self {
            source,
            guide,
            request,
            cluster: &access.cluster.name,
            fills: BTreeMap::new(),
            redactor,
            written: Written::default(),
            shells: &access.config.settings.shells,
            may_cancel: false,
            may_run_runbook: false,
            held_exits: None,
        };
        if let Some(id) = &request.until {
            let ids = || plan.guide.steps_on(plan.cluster).filter_map(|step| step.options.id.as_deref());
            if !ids().any(|known| known == id) {
                let error = Diagnostic::error(format!("{} has no step with the id `{id}`", plan.guide.path));
                return Err(error.help("give a step that `id=`").suggest(id, ids()));
            }
        }
        plan.fills = plan.used_fills(access)?;
        plan.read_texts(&access.config.root);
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
        for (alias, real) in &access.cluster.aliases {
            let value = match real {
                Fill::Text(value) => Some(value.clone()),
                Fill::Variable { env } => std::env::var(env).ok(),
            };
            value.iter().for_each(|value| plan.redactor.show_as(value, alias));
        }
        Ok(plan)
    }

    /// Fails if the record of a run could not be kept, and warns of damage to the one before.
    pub fn check_record(&self, access: &Access) -> Result<Vec<Diagnostic>> {
        match self.request.until {
            Some(_) => Ok(Vec::new()),
            None => Store::new(&access.config.root).check_writable(&self.guide.path, self.cluster),
        }
    }

    pub(super) fn digest(&self) -> String {
        blake3::hash(self.source.text.as_bytes()).to_hex().to_string()
    }

    /// Goes through all that the guide types, writes or copies. Only one `copy` is in memory at a time.
    fn read_texts(&mut self, root: &Path) {
        let (mut written, mut may_cancel, mut may_run_runbook) = (Written::default(), false, false);
        for Task { step, page, .. } in self.tasks() {
            let mut read = |text: &str| {
                may_cancel |= cancel_commands().iter().any(|name| text.contains(name));
                may_run_runbook |= text.contains("runbook");
            };
            for file in step.options.copy.iter().flat_map(|path| guide::copied_files(root, page, path)).flatten() {
                let text = String::from_utf8_lossy(&file.content);
                read(&text);
                written.add_file(&file.path, Some(&text));
            }
            let code = self.fill(step, &step.code());
            read(&code);
            match &step.action {
                Action::File { path } if !code.starts_with("#!") => {
                    written.add_file(&self.fill(step, path), Some(&code))
                }
                Action::File { path } => {
                    written.add_file(&self.fill(step, path), Some(&code));
                    written.add_commands(&code);
                }
                Action::Script | Action::Submit => written.add_commands(&code),
                _ => step.commands().iter().for_each(|command| written.add_commands(&self.fill(step, &command.text))),
            }
        }
        (self.written, self.may_cancel, self.may_run_runbook) = (written, may_cancel, may_run_runbook);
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
