//! Makes a guide's plan, and refuses a guide that could not run as it is.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Plan, Request, Task};
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{self, Action, Guide};
use crate::output::Redactor;
use crate::page::Source;
use crate::verify::Access;
use crate::verify::account::Account;
use crate::verify::inside::Written;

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
            banner: &access.cluster.banner,
            account: Account::on(&access.cluster),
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
            plan.redactor.show_as_placeholder(&value, &text);
        }
        plan.redactor.show_aliases_of(&access.cluster);
        Ok(plan)
    }

    /// Goes through all that the guide types, writes or copies. Only one `copy` is in memory at a time.
    fn read_texts(&mut self, root: &Path) {
        let (mut written, mut account, mut may_run_runbook) = (Written::default(), self.account.clone(), false);
        let mut may_signal = false;
        for Task { step, page, .. } in self.tasks() {
            let mut read = |text: &str| {
                account.read(text);
                may_run_runbook |= text.contains("runbook");
                may_signal |= text.contains("kill") || text.contains("timeout ");
            };
            for file in step.options.copy.iter().flat_map(|path| guide::copied_files(root, page, path)).flatten() {
                let text = String::from_utf8_lossy(&file.content);
                read(&text);
                written.add_file(&file.path, Some(&text));
            }
            let code = self.fill(step, &step.code());
            read(&code);
            step.options.directory.iter().for_each(|directory| read(directory));
            if let Action::File { path } = &step.action {
                read(path);
            }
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
        (self.written, self.account, self.may_run_runbook) = (written, account, may_run_runbook);
        self.written.may_signal = may_signal;
    }
}
