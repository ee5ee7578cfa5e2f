//! What each kind of step does.

use std::collections::HashMap;
use std::time::Duration;
use std::time::Instant;

use super::command::Input;
use super::{Attempt, PartRun, rehearsal};
use crate::bash::Line;
use crate::guide::{self, Action, Command, Intent, Move, Need, Prompt, Runner, Status, Step};
use crate::output::Assertions;
use crate::placeholder::is_job_id;
use crate::record::{Evidence, Extent};
use crate::scheduler::{Scheduler, WORDS, submit_command};
use crate::shell::quote;
use crate::update::picture::Pictures;
use crate::verify::account::refusal;
use crate::verify::jobs::{Claim, Clock, with_last_job};
use crate::verify::judge::{Asked, Observation};
use crate::verify::judge::{Typed, too_large};
use crate::verify::plan::Task;
use crate::verify::shells::files::{self, Mode, Temporary};
use crate::verify::shells::needs;
use crate::verify::{Stop, outcome};

impl<'a> PartRun<'a> {
    pub(super) fn run_step(&mut self, attempt: &mut Attempt<'a>, next: Option<&'a Step>) -> Result<(), Stop> {
        let step = attempt.task.step;
        self.publisher.redactor.turn_to(step);
        attempt.clock.check_signals()?;
        let access = self.access;
        let is_kernel = step.action == Action::Program(Runner::Kernel);
        for need in step.options.needs.iter().chain(is_kernel.then_some(&Need::Gpus(1))) {
            if matches!(need, Need::Scheduler(_)) {
                self.find_scheduler(true)?;
            }
            if !needs::holds(need, self.terminal()?, access)? {
                return Err(Stop::Skip(format!("needs {need}")));
            }
        }
        if is_kernel && self.terminal()?.ask(&format!("[[ -n {} ]]", needs::runbook_there()))?.status != 0 {
            return Err(Stop::Skip("needs runbook on the node, to load a kernel".to_owned()));
        }
        if !step.has_block() {
            self.check_primary(step)?;
        }
        self.terminal()?;
        if self.plan.is_draft() {
            self.shells.renew_kit()?;
        }
        attempt.evidence = Some(Evidence { time: outcome::now(), ..Evidence::default() });
        self.locate(attempt);
        self.enter_directory(step)?;
        self.copy_files(attempt.task)?;
        self.look_at_pictures(attempt)?;
        attempt.clock.resume();
        match &step.action {
            Action::Transcript(commands) | Action::Commands(commands) => self.type_commands(attempt, commands, next),
            Action::File { path } => self.write_file(step, path).map(|()| attempt.seen.files += 1),
            Action::Script => self.run_file(attempt, None),
            Action::Program(runner) => self.run_file(attempt, Some(runner)),
            Action::Submit => self.submit(attempt),
            Action::Table(choice) => self.read_table(attempt, choice, &step.targets[0]),
            Action::Fact(path) => self.read_fact(attempt, path, &step.targets[0]),
        }
    }

    /// The content of a step that is written to a file.
    fn content(&mut self, step: &Step) -> Result<String, Stop> {
        let mut text = self.publisher.live_text(step, &step.fence.text());
        if matches!(step.action, Action::Script | Action::Submit) && !step.options.dry {
            text = self.with_last_job(text)?;
        }
        refusal::written(&text, self.scratch.place().home.is_some())?;
        if let Some(probe) = self.plan.account.profile_probe(&text)
            && let Some(name) = self.terminal()?.ask(&probe)?.text.lines().next()
        {
            return Err(Stop::Fail(format!(
                "not run: the profile that this script reads points ${name} to the real directory; start the script with \
                 `#!/bin/bash`, and without `-v`"
            )));
        }
        Ok(text)
    }

    fn with_last_job(&self, text: String) -> Result<String, Stop> {
        if let Some(own) = self.queue.jobs.own.last() {
            return Ok(with_last_job(&text, own.job.id.number()));
        }
        let spans = if text.contains('<') { Line::scan(&text).placeholders } else { Vec::new() };
        match spans.into_iter().map(|span| &text[span]).find(|word| is_job_id(word)) {
            Some(word) => Err(Stop::Fail(format!("`{word}` stands for the last job, and no step has submitted one"))),
            None => Ok(text),
        }
    }

    fn enter_directory(&mut self, step: &Step) -> Result<(), Stop> {
        let Some(directory) = &step.options.directory else { return Ok(()) };
        let word = guide::expanding(&format!("{}/", self.publisher.live_text(step, directory)));
        // An unset variable would lead to another directory.
        match self.terminal()?.source(&format!("(set -u; : {word}) && builtin cd -- {word}"))?.status {
            0 => Ok(()),
            _ => Err(Stop::Fail(format!("the directory `{directory}` cannot be entered"))),
        }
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
        let (path, content) = (guide::expanding(&self.publisher.live_text(step, path)), self.content(step)?);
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
            let text = self.with_last_job(self.publisher.live_text(step, &command.text))?;
            let typed = Typed {
                intent: Intent::of(&text, &self.access.config.settings.shells),
                text,
                status: if index + 1 == commands.len() { step.options.exit } else { Status::Exactly(0) },
                shown,
                in_python: command.prompt.of_program() == Some(Prompt::PYTHON),
            };
            let opens_shell = typed.intent.shell == Move::Opens;
            let next_prompt = following.and_then(|following| following.prompt.of_program());
            // A prompt that changes within a block, with no change of shell, is that of a program.
            let changes = typed.intent.shell == Move::Stays && index + 1 < commands.len();
            let starts = next_prompt
                .filter(|next| changes && *next != command.prompt.text() && !next.ends_with(['$', '#', '%']));
            self.type_command(
                attempt,
                Input { typed, prompt: Some(&command.prompt), next_prompt, script: None, is_dry: false },
            )?;
            self.shells.program_prompts.extend(starts.map(str::to_owned));
            if !step.options.nowait {
                self.wait_for_jobs(attempt)?;
            }
            if step.options.alternatives && opens_shell && index + 1 < commands.len() {
                self.leave_shell(attempt)?;
            }
        }
        Ok(())
    }

    /// Leaves the shell that one of several alternatives has opened. The page has no place for what this prints.
    fn leave_shell(&mut self, attempt: &mut Attempt<'a>) -> Result<(), Stop> {
        let mut input = Input::own("exit".to_owned(), Status::Exactly(0));
        input.typed.intent = Intent::of("exit", &[]);
        attempt.asked.commands += 1;
        let outputs = attempt.outputs.len();
        self.type_command(attempt, input)?;
        attempt.outputs.truncate(outputs);
        Ok(())
    }

    /// Runs a script or a program. It is saved in the current directory, as a reader would save it, so that it finds
    /// the files beside it.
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
            self.publisher
                .redactor
                .show_as(&spelling, if runner.is_some() { step.file.as_deref().unwrap_or(page) } else { "script" });
        }
        self.publisher.redactor.show_as(&stem, "program");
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
        let mut input = Input::own(text, step.options.exit);
        input.typed.intent.runs(&content, runner.is_none());
        input.typed.shown = step.output.as_ref().map(crate::page::Fence::text).unwrap_or_default();
        input.script = runner.is_none().then_some(content);
        let ran = self.type_command(attempt, input);
        self.shells.terminal.iter_mut().for_each(|terminal| file.remove(terminal));
        ran?;
        if step.options.nowait { Ok(()) } else { self.wait_for_jobs(attempt) }
    }

    fn submit(&mut self, attempt: &mut Attempt<'a>) -> Result<(), Stop> {
        let step = attempt.task.step;
        let (script, directory) = (self.content(step)?, format!("{}/", self.scratch.directory));
        self.find_scheduler(true)?;
        let terminal = self.terminal()?;
        let Some(scheduler) = terminal.facts().and_then(|facts| facts.scheduler) else {
            let needs = WORDS.map(|words| format!("`needs={}`", words.need)).join(" or ");
            return Err(Stop::Unavailable(format!(
                "no scheduler answers here; to skip the step instead, give it {needs}"
            )));
        };
        let max_nodes = attempt.asked.max_nodes;
        if let Some(nodes) = scheduler.node_count(&script).filter(|nodes| *nodes > max_nodes && !step.options.dry) {
            return Err(too_large("the script", nodes, max_nodes));
        }
        if !step.options.dry {
            self.charge(step, &format!("{} job.sh", scheduler.words().submit), &script, false)?;
        }
        let rehearsal = step.options.dry.then(|| rehearsal::command(&script, !step.options.lenient)).flatten();
        let scripts = if step.options.dry { guide::trials(&script, &step.options.prompts) } else { vec![script] };
        attempt.asked.commands = scripts.len();
        for script in scripts {
            let file = Temporary::write(self.terminal()?, &directory, "job.sh".to_owned(), &script)?;
            let submitted = if step.options.dry {
                self.try_script(attempt, scheduler, &script, &file.path())
            } else {
                let command = format!("{} {}", submit_command(scheduler, &script), file.path());
                self.type_command(attempt, Input::own(command, Status::Exactly(0)))
            };
            self.shells.terminal.iter_mut().for_each(|terminal| file.remove(terminal));
            submitted?;
        }
        if let Some(command) = rehearsal {
            attempt.asked.commands += 1;
            self.type_command(attempt, Input::own(command, Status::Exactly(0)))?;
        }
        attempt.outputs.clear();
        if step.options.nowait { Ok(()) } else { self.wait_for_jobs(attempt) }
    }

    /// Has the scheduler test the `script` in `file`. It then checks the limits that the scheduler's test leaves out.
    fn try_script(
        &mut self,
        attempt: &mut Attempt<'a>,
        scheduler: &dyn Scheduler,
        script: &str,
        file: &str,
    ) -> Result<(), Stop> {
        // The test may queue a job and delete it. With a listing before and after, that job cannot be taken for another
        // command's.
        self.list_before_leaving();
        let mut input = Input { is_dry: true, ..Input::own(scheduler.try_script(file), Status::Exactly(0)) };
        input.typed.intent = Intent::default();
        let last_to_type = self.queue.last_to_type;
        let tried = self.type_command(attempt, input);
        self.queue.last_to_type = last_to_type;
        tried?;
        self.queue.list_until_answered(
            self.shells.terminal.as_mut(),
            &mut attempt.clock,
            &Claim { expected: 1, ..Claim::of(usize::MAX) },
            Instant::now(),
        )?;
        let said = attempt.outputs.last().cloned().unwrap_or_default();
        attempt.seen.dry_run = Some(self.check_limits(scheduler, script, &said));
        attempt.seen.dry_run.clone().unwrap_or(Ok(()))?;
        attempt.evidence.iter_mut().for_each(|evidence| evidence.extent = Extent::Accepted);
        Ok(())
    }

    /// Runs a step. `next` is the one after it, whose first prompt may be that of a program started here.
    pub(super) fn attempt(&mut self, task: Task<'a>, next: Option<&'a Step>) -> Attempt<'a> {
        let (began, options) = (Instant::now(), &task.step.options);
        self.attempts += 1;
        let _step = tracing::debug_span!("step", line = task.step.line).entered();
        let mut attempt = Attempt {
            task,
            number: self.attempts,
            asked: self.asked_by(task.step),
            seen: Observation::default(),
            sent: Vec::new(),
            job_outputs: HashMap::new(),
            clock: Clock::new(options),
            assertions: Assertions::new(options),
            outputs: Vec::new(),
            stated: Vec::new(),
            pictures: Pictures::default(),
            evidence: None,
            gpus: None,
            compared: None,
            span: task.step.span.clone(),
            diagnosis: None,
            took: Duration::ZERO,
            failed_tries: Vec::new(),
        };
        attempt.seen.halted = self.run_step(&mut attempt, next).and_then(|()| self.take_pictures(&mut attempt)).err();
        // A signal for a whole job or session also kills the command, and that is not the guide's fault.
        if let (Some(_), Err(interrupted)) = (&attempt.seen.halted, attempt.clock.check_signals()) {
            attempt.seen.commands.last_mut().into_iter().for_each(|last| last.halted = Some(interrupted.clone()));
            attempt.seen.halted = Some(interrupted);
        }
        // List the job of a step that was cut short now. Later it could be taken for that of a `cleanup` step.
        if attempt.seen.halted.is_some() && attempt.seen.commands.last().is_some_and(|last| last.shows_a_job) {
            self.list_before_leaving();
        }
        self.diagnose(&mut attempt);
        attempt.took = began.elapsed();
        attempt
    }

    /// Finishes an attempt whose jobs were not waited for. Unless `waits` is true, it is judged only if its jobs have
    /// ended.
    pub fn finish(&mut self, attempt: &mut Attempt<'a>, waits: bool) {
        self.publisher.redactor.turn_to(attempt.task.step);
        let began = Instant::now();
        attempt.clock.resume();
        attempt.seen.halted = if waits || self.unread(attempt).all(|own| own.job.state.has_ended() || own.cancelled) {
            self.wait_for_jobs(attempt).and_then(|()| self.take_pictures(attempt)).err()
        } else {
            let blocked = || Stop::Blocked("the run stopped before this step's jobs had ended".to_owned());
            Some(attempt.clock.check_signals().err().unwrap_or_else(blocked))
        };
        self.diagnose(attempt);
        attempt.took += began.elapsed();
    }

    fn asked_by(&self, step: &Step) -> Asked {
        let (options, is_submit) = (&step.options, step.action == Action::Submit);
        let is_file = matches!(step.action, Action::File { .. });
        let is_typed = matches!(step.action, Action::Transcript(_) | Action::Commands(_));
        Asked {
            commands: if is_typed { step.commands().len() } else { usize::from(!is_file && !step.only_reads()) },
            readings: usize::from(step.only_reads()),
            files: usize::from(is_file),
            is_dry: is_submit && options.dry,
            // `exit=` is about the script of a `submit` step. In a `run` step it is about the command.
            job_exit: if is_submit { options.exit } else { Status::Exactly(0) },
            is_meant_to_succeed: options.exit == Status::Exactly(0),
            needs_job_output: is_submit || options.has_assertions(),
            expected: options.expect.clone(),
            may_end_commands: self.plan.written.may_signal || options.exit != Status::Exactly(0),
            is_lenient: options.lenient,
            is_strict: self.access.config.settings.strict,
            max_nodes: self.access.cluster.max_nodes,
        }
    }
}
