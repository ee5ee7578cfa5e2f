//! Writes the kit (see [`kit`]) where a shell can read it, and makes the shell watch its commands.

use super::files::{self, Mode};
use super::{Live, guard};
use crate::scheduler::{Kind, WORDS};
use crate::shell::quote;
use crate::verify::Stop;
use crate::verify::inside::kit;

impl Live<'_> {
    /// Sets up watching in a shell that has just opened.
    pub(super) fn equip(&mut self) -> Result<(), Stop> {
        let (scratch, plan) = (self.scratch, self.plan);
        let Some(terminal) = &mut self.terminal else { return Ok(()) };
        let unfit =
            |cause: &str| Stop::Unavailable(format!("runbook cannot keep its own files here: {}", cause.trim()));
        let (shared, keep) = (format!("{}/{}", scratch.directory, kit::NAME), format!("{}/keep", kit::NOTES));
        let state = terminal.glance(&format!(
            "[[ -w {} ]] && builtin echo writable && [[ -e {} ]] && builtin echo written",
            quote(&scratch.directory),
            quote(&format!("{shared}/{keep}"))
        ))?;
        let directory = &if state.contains("writable") {
            shared
        } else {
            let name = format!("{}.{}.XXXXXX", kit::NAME, scratch.run);
            let made = terminal.ask(&format!(r#"command -p mktemp -d "${{TMPDIR:-/tmp}}/{name}""#))?;
            made.text.lines().next().filter(|_| made.status == 0).ok_or_else(|| unfit(&made.text))?.to_owned()
        };
        if !state.contains("written") {
            let all = Vec::from_iter(kit::files(&plan.written).into_iter().chain([(keep.as_str(), String::new())]));
            files::write_all(terminal, directory, &all, Mode::Plain).map_err(|stop| unfit(&stop.into_reason()))?;
        }
        let functions = quote(&format!("{directory}/runbook-functions"));
        let armed = terminal.source(&format!("__rb_path=''\nsource {functions} && {{\n{}}}", kit::for_the_shell()))?;
        if armed.status != 0 {
            return Err(unfit(&armed.text));
        }
        terminal
            .facts_mut()
            .into_iter()
            .for_each(|facts| (facts.kit, facts.watched) = (directory.to_owned(), plan.written.pattern()));
        let copies = format!("{directory}/{}", kit::COPIES);
        for home in [&scratch.home, &scratch.real_home] {
            self.redactor.show_as(&format!("{copies}{home}"), "/home/user");
        }
        self.redactor.show_as(&copies, "");
        if plan.may_cancel {
            let guard = format!("{directory}/guard");
            guard::install(terminal, &guard)?;
            self.redactor.show_as(&format!("{guard}:"), "");
        }
        self.stand_in()
    }

    /// Updates the kit under `--watch`, because an edit may have added a script since the shell was set up.
    pub(super) fn watch_new_scripts(&mut self) -> Result<(), Stop> {
        let wanted = self.plan.written.pattern();
        let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.is_idle()) else { return Ok(()) };
        let Some(facts) = terminal.facts_mut().filter(|facts| facts.watched != wanted) else { return Ok(()) };
        facts.watched = wanted;
        let directory = facts.kit.clone();
        files::write_all(terminal, &directory, &kit::files(&self.plan.written), Mode::Plain)?;
        terminal.source(&format!("source {}", quote(&format!("{directory}/runbook-functions")))).map(drop)
    }

    /// Puts a stand-in in front of each submit command that the shell has.
    pub(super) fn stand_in(&mut self) -> Result<(), Stop> {
        let Some(terminal) = self.terminal.as_mut().filter(|_| self.access.cluster.scheduler != Some(Kind::None))
        else {
            return Ok(());
        };
        let Some((kit, scheduler)) = terminal.facts().map(|facts| (facts.kit.clone(), facts.scheduler)) else {
            return Ok(());
        };
        let directory = format!("{kit}/submit-{}", scheduler.map_or("any", |scheduler| scheduler.words().need));
        let found = terminal.glance(&format!("builtin type -aP {}", WORDS.map(|words| words.submit).join(" ")))?;
        let mut new = Vec::new();
        for words in WORDS {
            let is_real = |path: &&str| path.ends_with(&format!("/{}", words.submit)) && !path.contains(kit::NAME);
            let Some(real) = found.lines().find(is_real) else { continue };
            let path = format!("{directory}/{}", words.submit);
            if !self.stand_ins.contains(&path) {
                new.push((words.submit, kit::stand_in(words, scheduler)));
                self.redactor.show_as(&path, real);
                self.redactor.show_as(&format!("{directory}:"), "");
                self.stand_ins.push(path.clone());
            }
            // This scheduler may forget a job that did not pass the stand-in, so the full path must lead there too.
            if scheduler
                .is_some_and(|scheduler| scheduler.words().submit == words.submit && scheduler.submitter().is_some())
            {
                let function = kit::full_path_function(real, &path);
                files::write(terminal, &quote(&format!("{kit}/runbook-paths")), function.as_bytes(), Mode::Plain)?;
                terminal.source(&function)?;
            }
        }
        if !new.is_empty() {
            files::write_all(terminal, &directory, &new, Mode::Executable)?;
        }
        terminal.put_on_path(&directory)
    }
}
