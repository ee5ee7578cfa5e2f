//! What each kind of step does.

use super::command::Typed;
use super::files::{self, Mode, Temporary};
use super::{Attempt, Live, guard, needs};
use crate::guide::{self, Action, Command, Intent, Move, Need, Runner, Status, Step};
use crate::record::{Evidence, Extent};
use crate::scheduler::{Kind, Scheduler, submit_command};
use crate::shell::quote;
use crate::verify::jobs::too_large;
use crate::verify::plan::Task;
use crate::verify::{Stop, outcome};

impl<'a> Live<'a> {
    /// Runs a step. `next` is the one after it, whose first prompt may be that of a program started here.
    pub fn attempt(&mut self, task: Task<'a>, next: Option<&'a Step>) -> Attempt<'a> {
        self.attempts += 1;
        let mut attempt = Attempt::new(task, self.attempts);
        attempt.stop = self.run_step(&mut attempt, next).err();
        // A signal for a whole job or session also kills the command, and that is not the guide's fault.
        if let (Some(Stop::Fail(_)), Err(interrupted)) = (&attempt.stop, attempt.clock.check_signals()) {
            attempt.stop = Some(interrupted);
        }
        attempt.took = attempt.began.elapsed();
        attempt
    }

    fn run_step(&mut self, attempt: &mut Attempt<'a>, next: Option<&'a Step>) -> Result<(), Stop> {
        let step = attempt.task.step;
        attempt.clock.check_signals()?;
        let cluster = &self.access.cluster;
        let is_kernel = step.action == Action::Program(Runner::Kernel);
        for need in step.options.needs.iter().chain(is_kernel.then_some(&Need::Gpus(1))) {
            if !needs::holds(need, self.terminal()?, cluster)? {
                return Err(Stop::Skip(format!("needs {need}")));
            }
        }
        if is_kernel && self.terminal()?.ask(&format!("[[ -n {} ]]", needs::runbook_there()))?.status != 0 {
            return Err(Stop::Skip("needs runbook on the node, to load a kernel".to_owned()));
        }
        self.terminal()?;
        attempt.evidence = Some(Evidence { time: outcome::now(), ..Evidence::default() });
        self.locate(attempt);
        self.copy_files(attempt.task)?;
        attempt.clock.resume();
        match &step.action {
            Action::Transcript(commands) | Action::Commands(commands) => self.type_commands(attempt, commands, next),
            Action::File { path } => self.write_file(step, path),
            Action::Script => self.run_file(attempt, None),
            Action::Program(runner) => self.run_file(attempt, Some(runner)),
            Action::Submit => self.submit(attempt),
        }
    }

    /// Notes where the shell is as the place where the step ran.
    pub(super) fn locate(&self, attempt: &mut Attempt) {
        let terminal = self.terminal.as_ref().filter(|terminal| terminal.check().is_ok());
        if let (Some(evidence), Some((level, facts))) =
            (&mut attempt.evidence, terminal.and_then(|terminal| terminal.level().zip(terminal.facts())))
        {
            (evidence.node, evidence.job, evidence.modules) =
                (level.node.clone(), level.job.clone(), level.modules.clone());
            evidence.machine = facts.machine.clone();
        }
    }

    /// The page's text as it must be for this run.
    pub(super) fn live_text(&self, step: &Step, text: &str) -> String {
        self.plan.fill(step, &self.ids.to_live(text))
    }

    /// The content of a step that is written to a file.
    fn content(&self, step: &Step) -> Result<String, Stop> {
        let text = self.live_text(step, &step.fence.text());
        guard::check_written(&text)?;
        Ok(text)
    }

    fn copy_files(&mut self, task: Task) -> Result<(), Stop> {
        for path in &task.step.options.copy {
            for file in guide::copied_files(&self.access.config.root, task.page, path)
                .map_err(|error| Stop::Fail(error.message))?
            {
                files::write(
                    self.terminal()?,
                    &quote(&file.path),
                    &file.content,
                    if file.executable { Mode::Executable } else { Mode::Plain },
                )?;
            }
        }
        Ok(())
    }

    fn write_file(&mut self, step: &Step, path: &str) -> Result<(), Stop> {
        let (path, content) = (files::expanding(&self.live_text(step, path)), self.content(step)?);
        let mode = match (step.options.append, content.starts_with("#!")) {
            (true, _) => Mode::Append,
            (false, true) => Mode::Executable,
            (false, false) => Mode::Plain,
        };
        files::write(self.terminal()?, &path, content.as_bytes(), mode)
    }

    fn type_commands(
        &mut self,
        attempt: &mut Attempt<'a>,
        commands: &'a [Command],
        next: Option<&'a Step>,
    ) -> Result<(), Stop> {
        let step = attempt.task.step;
        for (index, command) in commands.iter().enumerate() {
            let following = commands.get(index + 1).or_else(|| next?.commands().first());
            let line = &step.fence.lines[command.lines.start];
            attempt.span = line.span.clone();
            let shown = match &step.output {
                Some(output) => output.text(),
                None => step.shown_below(command).join("\n"),
            };
            let text = self.live_text(step, &command.text);
            let typed = Typed {
                intent: Intent::of(&text, &self.access.config.settings.shells),
                text,
                prompt: Some(&command.prompt),
                next_prompt: following.and_then(|following| following.prompt.of_program()),
                status: if index + 1 == commands.len() { step.options.exit } else { Status::Exactly(0) },
                shown,
            };
            // A prompt that changes within a block, with no change of shell, is that of a program.
            let changes = typed.intent.shell == Move::Stays && index + 1 < commands.len();
            let starts = typed
                .next_prompt
                .filter(|next| changes && *next != command.prompt.text() && !next.ends_with(['$', '#', '%']));
            self.type_command(attempt, &typed)?;
            self.program_prompts.extend(starts.map(str::to_owned));
            if !step.options.nowait {
                self.wait_for_jobs(attempt)?;
            }
        }
        Ok(())
    }

    /// A script or a program, saved in the current folder as a reader would, so that it finds its neighbours.
    fn run_file(&mut self, attempt: &mut Attempt<'a>, runner: Option<&Runner>) -> Result<(), Stop> {
        let Task { step, page, .. } = attempt.task;
        let stem = format!("runbook_{}_{}", self.scratch.run, attempt.number);
        let (name, mut content) = (
            match runner {
                None => format!(".{stem}.sh"),
                Some(Runner::Kernel) => format!("{stem}.cu"),
                Some(Runner::Command { ending, .. }) => format!("{stem}.{ending}"),
            },
            self.content(step)?,
        );
        if runner.is_some() {
            // With the code on the same lines as in the page, a message in any language points into the page.
            content.insert_str(0, &"\n".repeat(step.first_line - 1));
        }
        let file = Temporary::write(self.terminal()?, "", name, &content)?;
        for spelling in [format!("{}/{}", self.scratch.home, file.name), format!("./{}", file.name), file.name.clone()]
        {
            self.redactor.show_as(&spelling, if runner.is_some() { page } else { "script" });
        }
        self.redactor.show_as(&stem, "program");
        let text = match runner {
            None => file.program(&file.name),
            Some(Runner::Kernel) => format!("{} gpu --load {}", needs::runbook_there(), file.path()),
            Some(Runner::Command { command, .. }) => {
                command.replace("{file}", &file.path()).replace("{program}", &file.program(&stem))
            }
        };
        if let (Some(Runner::Kernel), Some(evidence)) = (runner, &mut attempt.evidence) {
            evidence.extent = Extent::Loaded;
        }
        let mut typed = Typed::own(text, step.options.exit);
        typed.intent.names_submit = runner.is_none() && Intent::of(&content, &[]).names_submit;
        typed.shown = step.output.as_ref().map(crate::markdown::Fence::text).unwrap_or_default();
        let ran = self.type_command(attempt, &typed);
        self.terminal.iter_mut().for_each(|terminal| file.remove(terminal));
        ran?;
        if step.options.nowait { Ok(()) } else { self.wait_for_jobs(attempt) }
    }

    fn submit(&mut self, attempt: &mut Attempt<'a>) -> Result<(), Stop> {
        let step = attempt.task.step;
        let (script, max_nodes, folder) =
            (self.content(step)?, self.access.cluster.max_nodes, format!("{}/", self.scratch.folder));
        if let Some(nodes) = Kind::Slurm
            .scheduler()
            .and_then(|any| any.node_count(&script))
            .filter(|nodes| *nodes > max_nodes && !step.options.dry)
        {
            return Err(too_large("the script", nodes, max_nodes));
        }
        let terminal = self.terminal()?;
        terminal.look_for_scheduler(true)?;
        let Some(scheduler) = terminal.facts().and_then(|facts| facts.scheduler) else {
            return Err(Stop::Unavailable(
                "neither Slurm nor PBS answers here; to skip the step instead, give it `needs=slurm` or `needs=pbs`"
                    .to_owned(),
            ));
        };
        let file = Temporary::write(terminal, &folder, "job.sh".to_owned(), &script)?;
        let command = if step.options.dry {
            scheduler.try_script(&file.path())
        } else {
            format!("{} {}", submit_command(scheduler, &script), file.path())
        };
        let mut typed = Typed::own(command, Status::Exactly(0));
        if step.options.dry {
            typed.intent = Intent {
                may_submit: false,
                names_submit: false,
                must_submit: false,
                only_submits: false,
                ..typed.intent
            };
        }
        let submitted = self.type_command(attempt, &typed);
        self.terminal.iter_mut().for_each(|terminal| file.remove(terminal));
        submitted?;
        attempt.outputs.clear();
        if step.options.dry {
            return self.accept(attempt, scheduler, &script);
        }
        if step.options.nowait { Ok(()) } else { self.wait_for_jobs(attempt) }
    }

    /// The scheduler's trial of a `dry` job has passed, but Slurm's lets any time through.
    fn accept(&mut self, attempt: &mut Attempt, scheduler: &dyn Scheduler, script: &str) -> Result<(), Stop> {
        if let Some(limits) = scheduler.limits() {
            let reply = self.terminal()?.ask(limits)?;
            let checked = scheduler.check_trial(script, reply.status, &reply.text);
            if let Some(objection) = checked.map_err(|error| Stop::Unavailable(error.0))? {
                return Err(Stop::Fail(objection));
            }
        }
        attempt.evidence.iter_mut().for_each(|evidence| evidence.extent = Extent::Accepted);
        Ok(())
    }
}
