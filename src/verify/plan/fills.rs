//! Placeholders: their values, and those that lack one.

use std::collections::BTreeMap;

use super::planned::is_filled;
use super::{Plan, Task};
use crate::bash::Line;
use crate::bash::script::shebang;
use crate::config::Fill;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::Action;
use crate::page::Source;
use crate::placeholder::is_job_id;
use crate::verify::Access;

impl Plan<'_> {
    pub(super) fn used_fills(&self, access: &Access) -> Result<BTreeMap<String, String>> {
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
                is_filled(task.step, text) && !task.step.options.fills.iter().any(|(own, _)| own == text)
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

    pub(super) fn check_placeholders(&self, access: &Access, task: Task) -> Result<()> {
        let code = task.step.code();
        let for_the_shell = match &task.step.action {
            // `submit dry` only has the scheduler test the script, so no shell reads it.
            _ if !code.contains('<') || task.step.options.dry && task.step.action == Action::Submit => Vec::new(),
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
            let mut words = Line::scan(&text).placeholders.into_iter().map(|span| &text[span]);
            if let Some(word) = words.find(|word| !is_job_id(word) || task.step.only_writes()) {
                let mut clusters = access.config.settings.cluster.iter();
                let help = match clusters.find(|(_, cluster)| cluster.fill.contains_key(word)) {
                    Some((name, _)) => format!("pass --cluster {name}, which fills it, or --fill '{word}=>VALUE'"),
                    None => format!("pass --fill '{word}=>VALUE', or add it to [fill] in runbook.toml"),
                };
                return Err(self
                    .error_in(
                        access,
                        task,
                        word,
                        format!("`{word}` is not filled in, and the shell would take it for a redirection"),
                    )
                    .help(help));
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
}

fn is_shell_script(code: &str) -> bool {
    shebang(code).unwrap_or_default().split(['/', ' ']).any(|word| ["bash", "sh", "dash", "ksh", "zsh"].contains(&word))
}
