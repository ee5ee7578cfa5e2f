//! A guide made ready for one cluster: what will run, in what order, with which placeholders filled.

mod fills;
mod order;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::iter;
use std::path::Path;

use super::Access;
use super::output::Redactor;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{self, Guide, Intent};
use crate::markdown::Source;
use crate::record::Store;
use crate::scheduler::words::cancel_commands;
pub(super) use order::{Item, Task};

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
    /// Those of the project, the cluster and the command line that the guide uses.
    fills: BTreeMap<String, String>,
    pub(super) redactor: Redactor,
    /// Nothing but plain commands will run in its shell, not even a profile.
    pub(super) is_plain: bool,
    /// Something that it types, writes or copies names `scancel` or `qdel`.
    pub(super) may_cancel: bool,
    /// Likewise `runbook`.
    pub(super) may_run_runbook: bool,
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
            is_plain: false,
            may_cancel: false,
            may_run_runbook: false,
        };
        if let Some(id) = &request.until {
            let ids = || plan.guide.steps_on(plan.cluster).filter_map(|step| step.options.id.as_deref());
            if !ids().any(|known| known == id) {
                let error = Diagnostic::error(format!("{} has no step with the id `{id}`", plan.guide.path));
                return Err(error.help("give a step that `id=`").suggest(id, ids()));
            }
        }
        plan.fills = plan.used_fills(access)?;
        plan.is_plain = access.is_here()
            && !access.cluster.is_clean()
            && access.cluster.setup.is_none()
            && plan.has_only_plain_commands();
        (plan.may_cancel, plan.may_run_runbook) =
            plan.texts(&access.config.root).fold((false, false), |(cancels, runs), text| {
                let mentions = |word: &str| memchr::memmem::find(&text, word.as_bytes()).is_some();
                (cancels || cancel_commands().into_iter().any(mentions), runs || mentions("runbook"))
            });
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

    /// Such a guide needs no module system, can show no variable and leaves no process, so none of that is seen to.
    /// Together it would take longer than the guide.
    fn has_only_plain_commands(&self) -> bool {
        let is_plain = |item: &Item| {
            item.task().map(|task| task.step).is_some_and(|step| {
                let is_typed = !step.commands().is_empty() && step.options.needs.is_empty();
                is_typed
                    && step.commands().iter().all(|command| Intent::of(&self.fill(step, &command.text), &[]).is_plain)
            })
        };
        self.parts().iter().flatten().all(is_plain)
    }

    /// All that the guide types, writes or copies. Only one `copy` is in memory at a time.
    fn texts(&self, root: &Path) -> impl Iterator<Item = Vec<u8>> {
        self.tasks().into_iter().flat_map(move |Task { step, page, .. }| {
            let copied = step.options.copy.iter().flat_map(move |path| guide::copied_files(root, page, path)).flatten();
            iter::once(self.fill(step, &step.code()).into_bytes()).chain(copied.map(|file| file.content))
        })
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
