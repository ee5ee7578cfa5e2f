//! Types one command, observes it, and tracks the shells that it opens or leaves and the jobs that it submits.

use std::time::Instant;

use tracing::debug;

use super::attempt::Sent;
use super::watch::{Nesting, Watch};
use super::{Attempt, PartRun};
use crate::guide::{Intent, Move, Prompt, Status};
use crate::output::{Capture, ErrorsInOutput};
use crate::scheduler::{Scheduler, announced_ids};
use crate::shell::{Ending, Opening, Typing};
use crate::verify::Stop;
use crate::verify::account::refusal;
use crate::verify::inside::{Body, Code};
use crate::verify::jobs::{Claim, Span};
use crate::verify::judge::{CommandSeen, Queue, Typed, judge_command};
use crate::verify::shells::Login;
use crate::verify::shells::Terminal;

/// A command to type.
#[derive(Clone)]
pub struct Input<'a> {
    pub typed: Typed,
    pub prompt: Option<&'a Prompt>,
    /// The program's prompt at which the next command is to be typed.
    pub next_prompt: Option<&'a str>,
    /// The step's own script, if the command runs that.
    pub script: Option<String>,
    /// True if the command only has the scheduler test a script. A job that results is then not the step's.
    pub is_dry: bool,
}

impl Input<'_> {
    /// A command that runbook makes up, to run a file.
    pub fn own(text: String, status: Status) -> Self {
        let mut intent = Intent::of(&text, &[]);
        intent.shell = Move::Stays;
        let typed = Typed { text, intent, status, shown: String::new(), in_python: false };
        Self { typed, prompt: None, next_prompt: None, script: None, is_dry: false }
    }

    fn program_prompt(&self) -> Option<&str> {
        self.prompt.and_then(Prompt::of_program)
    }
}

impl<'a> PartRun<'a> {
    pub(super) fn type_once(&mut self, attempt: &mut Attempt<'a>, mut input: Input) -> Result<(), Stop> {
        // An allocation must not run out while its shell waits for a slot.
        if self.terminal()?.level().is_none_or(|level| level.job.is_none()) {
            attempt.clock.without(|| self.queue.slot.hold());
            if input.typed.intent.names_job() {
                self.charge(attempt.task.step, input.script.as_ref().unwrap_or(&input.typed.text), "", false)?;
            }
        }
        attempt.clock.check_signals()?;
        let for_program = self.is_for_program(&input)?;
        let has_own_home = self.scratch.place().home.is_some();
        let text = if for_program {
            input.typed.intent = Intent::unknown();
            refusal::written(&input.typed.text, has_own_home).map(|()| input.typed.text.clone())
        } else {
            refusal::typed(&input.typed.text, has_own_home)
        }?;
        let (intent, before) = (&input.typed.intent, self.count_jobs(attempt.number));
        let mut claim = self.before_command(attempt.number, intent)?;
        let controller = self.queue.controller(self.shells.terminal.as_mut());
        let meant_for = self.terminal()?.expected;
        if self.plan.account.names_a_profile && !for_program {
            let hook = self.plan.account.hook_profiles();
            self.terminal()?.ask_builtins(&hook)?;
        }
        self.notes.commands += 1;
        debug!("types: {}", self.publisher.redactor.clean(&text));
        let (began, mut capture) = (Instant::now(), Capture::default());
        let (ending, halted) = self.exchange(attempt, (&text, &input, for_program), &claim, &mut capture)?;

        let (ended, said) = (Instant::now(), capture.raw().to_owned());
        debug!("it ended with {}", self.publisher.redactor.clean(&format!("{ending:?}")));
        let taken_by = self.shells.terminal.as_ref().and_then(|terminal| terminal.session.taken_by());
        let taken_by = if for_program { Some(meant_for) } else { taken_by };
        let place = self.shells.terminal.as_ref().map(Terminal::place).unwrap_or_default();
        self.read_notes();
        let settled = self.follow_move(&ending, intent, &text);
        self.publisher.learn_secrets(self.shells.idle());
        capture.flush(&self.publisher.redactor, &mut attempt.assertions);
        let errors = std::mem::take(&mut capture.errors);
        // An error that `cat` shows is some other command's. That excuse must not rest on the name alone.
        if !intent.may_submit() && errors != ErrorsInOutput::default() && ending == Ending::Status(0) {
            let names = Vec::from_iter(intent.commands().iter().map(|simple| simple.words[0].as_str()));
            if !self.shells.idle().is_some_and(|terminal| terminal.are_plain(&names.join(" "))) {
                input.typed.intent.distrust();
            }
        }
        let intent = &input.typed.intent;
        self.notes.has_children |= intent.backgrounds();
        attempt.outputs.push(capture.into_text());
        self.publisher.note_listing(&attempt.printed(&self.queue.jobs), &input.typed.text, self.shells.idle());
        if intent.shell != Move::Leaves {
            self.locate(attempt);
        }
        // The command itself may have loaded the scheduler.
        let controller = controller
            .or_else(|| self.find_scheduler(false).ok().and(self.queue.controller(self.shells.terminal.as_mut())));
        let until = claim.began + (ended - began).as_secs().cast_signed() + 1;
        let span = controller.map(|controller| Span {
            attempt: attempt.number,
            controller,
            began: claim.began,
            until,
            ended,
            may_submit: intent.may_submit(),
            announced: announced_ids(&said, false)
                .into_iter()
                .filter(|_| intent.may_submit())
                .map(str::to_owned)
                .collect(),
        });
        span.iter().for_each(|span| self.queue.jobs.note_command(span.clone()));
        let shows_a_job = !input.is_dry
            && (intent.names_job()
                || !self.notes.submissions.is_empty()
                || self.count_jobs(attempt.number) != before
                || intent.may_submit()
                    && (self.plan.written.leads_to_submit(&text) || !announced_ids(&said, false).is_empty()));
        let code = self.code_of(input.script, &text);
        let notes = self.notes.of_command(self.notes.commands);
        attempt.seen.commands.push(CommandSeen {
            inside: self.inside_of(&code, notes),
            typed: input.typed,
            meant_for,
            taken_by,
            place,
            ending,
            halted,
            errors: Some(errors),
            shows_a_job,
            discovery: None,
            queue: Queue::Unlisted(None),
        });
        attempt.sent.push(Sent { label: self.notes.commands, code, span, notes: notes.len() });
        self.queue.has_submitted |= shows_a_job;
        self.queue.jobs.unanswered.extend(shows_a_job.then_some(attempt.number));
        self.queue.last_to_type = attempt.number;

        let judge =
            |attempt: &Attempt| attempt.seen.commands.last().map_or(Ok(()), |seen| judge_command(&attempt.asked, seen));
        judge(attempt).and(settled)?;
        self.check_requests()?;
        if self.shells.names().is_empty() {
            self.log_out();
        }
        if shows_a_job {
            claim.is_running = false;
            self.queue.slot.release();
            self.discover(attempt, claim, &said, before)?;
            judge(attempt)?;
            self.queue.jobs.unanswered.remove(&attempt.number);
            self.queue.check_open_jobs(attempt.number, &attempt.asked)?;
        }
        let (own, shown) = (&self.queue.jobs.own, attempt.seen.commands.last().map(|seen| &seen.typed.shown));
        if let Some(shown) = shown.filter(|_| !own.is_empty()) {
            let new = Vec::from_iter(self.queue.jobs.of(attempt.number).skip(before.0).map(|own| own.job.id.number()));
            self.publisher.ids.learn(shown, &said, &new, |number| own.iter().any(|own| own.job.id.number() == number));
        }
        Ok(())
    }

    /// The scheduler's test has accepted `script`, and printed `said`.
    pub(super) fn check_limits(&mut self, scheduler: &dyn Scheduler, script: &str, said: &str) -> Result<(), Stop> {
        let Some(query) = scheduler.limits(script) else { return Ok(()) };
        let reply = self.terminal()?.ask(&query)?;
        let checked = scheduler.check_trial(script, said, reply.status, &reply.text);
        checked.map_err(|error| Stop::Unavailable(error.0))?.map(Stop::Fail).map_or(Ok(()), Err)
    }

    /// Does the same for the requests that the last command made from inside the job which carries the guide.
    pub(super) fn check_requests(&mut self) -> Result<(), Stop> {
        let terminal = self.shells.terminal.as_ref().filter(|terminal| terminal.is_idle());
        let Some(scheduler) = terminal.and_then(|terminal| terminal.facts()?.scheduler) else { return Ok(()) };
        for note in self.notes.of_command(self.notes.commands).to_vec() {
            if let Body::Requested { said, script } = &note.body {
                self.check_limits(scheduler, script, said)?;
            }
        }
        Ok(())
    }

    /// Whether the command goes to a running program, and not to the shell.
    fn is_for_program(&mut self, input: &Input) -> Result<bool, Stop> {
        let waiting = self.terminal()?.session.program_prompt().map(str::to_owned);
        let Some(prompt) = input.program_prompt() else { return Ok(false) };
        let is_a_programs = matches!(input.prompt, Some(Prompt::Program(_)))
            || self.shells.program_prompts.iter().any(|known| known == prompt);
        match (waiting.as_deref() == Some(prompt), is_a_programs) {
            (false, true) => Err(Stop::Fail(format!("no program is waiting at `{prompt}`; start it first"))),
            (is_waiting, _) => {
                self.shells.program_prompts.extend((is_waiting && !is_a_programs).then(|| prompt.to_owned()));
                Ok(is_waiting)
            }
        }
    }

    fn code_of(&mut self, script: Option<String>, text: &str) -> Code {
        let code = script.map_or_else(
            || Code::Typed { text: text.to_owned(), functions: self.notes.functions.clone() },
            Code::Script,
        );
        if text.contains("()") || text.contains("function ") {
            self.notes.functions += &format!("{text}\n");
        }
        code
    }

    /// Types the command and waits for it. Afterwards nothing is left running, except a program that waits at its
    /// prompt.
    fn exchange(
        &mut self,
        attempt: &mut Attempt<'a>,
        (text, input, for_program): (&str, &Input, bool),
        claim: &Claim,
        capture: &mut Capture,
    ) -> Result<(Ending, Option<Stop>), Stop> {
        let step = attempt.task.step;
        let answers: Vec<(String, String)> = step
            .options
            .answers
            .iter()
            .map(|(prompt, reply)| (prompt.clone(), self.publisher.live_text(step, reply)))
            .collect();
        let pace = Watch::pace_for(&input.typed.intent).filter(|_| self.queue.controller(None).is_some());
        let Terminal { session, secret_names, .. } =
            self.shells.terminal.as_mut().ok_or_else(|| Stop::Fail("no shell is open".to_owned()))?;
        let outer_job = session.levels().last().and_then(|level| level.job.clone());
        // Under `--in-job` the whole guide is inside a job, which no command of the guide opened.
        let outer_job = outer_job.filter(|job| session.levels()[0].job.as_ref() != Some(job));
        let in_python = [input.program_prompt(), input.next_prompt].contains(&Some(Prompt::PYTHON));
        let own_prompts = [input.program_prompt(), in_python.then_some(Prompt::PYTHON_CONTINUES)].into_iter().flatten();
        let prompts: Vec<&str> = own_prompts.filter(|_| for_program).chain(input.next_prompt).collect();
        let opening = match input.typed.intent.shell {
            Move::Opens => Some(Opening::Nested),
            Move::Replaces => Some(Opening::Replacing),
            Move::Stays | Move::Leaves => None,
        };
        // `prompt=` may name the prompt of a new shell. Stopping at it would keep runbook from following that shell.
        let typing = Typing {
            answers: &answers,
            prompts: if opening.is_some() { &[] } else { &prompts },
            opening,
            variables: if input.typed.intent.hides_shell_code() { secret_names } else { "" },
            may_set_options: input.typed.intent.hides_shell_code(),
            label: if input.is_dry { 0 } else { self.notes.commands },
        };
        let mut watch = Watch {
            capture,
            assertions: &mut attempt.assertions,
            redactor: &self.publisher.redactor,
            clock: &mut attempt.clock,
            queue: &mut self.queue,
            claim,
            asked: &attempt.asked,
            pace,
            stop: None,
            nesting: outer_job
                .filter(|_| input.typed.intent.names_job() && !input.typed.intent.names_submit())
                .map(|outer_job| Nesting { outer_job, opens_shell: opening.is_some() }),
        };
        let ending = if for_program {
            let mut ending = Ending::AtPrompt;
            for line in text.split('\n') {
                if ending == Ending::AtPrompt {
                    ending = session.tell(line, &typing, &mut watch);
                }
            }
            // The blank line that ends a block is easily left out of a page.
            if session.program_prompt() == Some(Prompt::PYTHON_CONTINUES) {
                ending = session.tell("", &typing, &mut watch);
            }
            ending
        } else {
            if session.program_prompt().is_some() {
                session.interrupt();
            }
            session.run(text, &typing, &mut watch)
        };
        if matches!(ending, Ending::Stopped | Ending::Question(_) | Ending::Unsupported(_)) {
            session.interrupt();
        }
        watch.queue.progress.note("");
        Ok((ending, watch.stop))
    }

    /// Follows the command into a new shell or out of the current one, if it was meant to do that.
    fn follow_move(&mut self, ending: &Ending, intent: &Intent, text: &str) -> Result<(), Stop> {
        match (ending, intent.shell) {
            (Ending::Entered, _) => self.settle_in(Login::Nested {
                by_ssh: text.split_whitespace().any(|word| word == "ssh" || word.ends_with("/ssh")),
            }),
            (Ending::Left(_), Move::Leaves) => {
                self.shells.terminal.iter_mut().for_each(Terminal::follow);
                self.note_closed_shells();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
