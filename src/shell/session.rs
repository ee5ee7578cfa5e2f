//! One terminal, and the stack of shells that are open on it.

use std::time::{Duration, Instant};

use super::exchange::Exchange;
use super::marks::{Mark, Piece, Prompt, Splitter};
use super::pty::{Pty, Read};
use super::quote::quote_in_pieces;
use super::typing::Bounded;
use super::{Ending, Environment, Opening, Reply, Route, Typing, Watcher, quote, without_comments};
use crate::scheduler::{WORDS, words};

/// Well under the 4,095 bytes at which a terminal silently cuts a line.
const LONGEST_PIECE: usize = 2000;
const OWN_SCRIPT_LIMIT: Duration = Duration::from_mins(3);

pub struct Session {
    pub(super) pty: Pty,
    pub(super) nonce: String,
    /// The outermost first. Empty once the terminal has closed.
    pub(super) levels: Vec<Level>,
    /// The prompt at which a program, and not a shell, is waiting.
    pub(super) program: Option<String>,
    /// Keys were sent that a shell may yet answer with a prompt of its own.
    pub(super) unsettled: bool,
    pub(super) is_local: bool,
    pub(super) taken_by: Option<u32>,
    notes: Vec<String>,
    variables: Vec<String>,
    splitter: Splitter,
    buffer: Box<[u8]>,
    counter: u32,
    signals: fn() -> u8,
}

/// An open shell, as it was at its last prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Level {
    /// No other shell of this session has it, before or after.
    pub id: u32,
    pub node: String,
    pub job: Option<String>,
    pub modules: Vec<String>,
}

impl From<Prompt> for Level {
    fn from(prompt: Prompt) -> Self {
        let modules = prompt.modules.split(':').filter(|module| !module.is_empty()).map(str::to_owned).collect();
        Self { id: prompt.shell, node: prompt.node, job: Some(prompt.job).filter(|job| !job.is_empty()), modules }
    }
}

pub(super) enum Event {
    Piece(Piece),
    Quiet,
    Closed,
}

impl Session {
    /// A rise in the count of `signals` stops any script of runbook's own.
    /// The error is what the terminal showed instead of a prompt.
    pub fn open(route: &Route, environment: &Environment, signals: fn() -> u8) -> Result<Self, String> {
        let pty =
            Pty::spawn(&route.interactive(environment)).map_err(|cause| format!("cannot start a shell: {cause}"))?;
        let nonce = format!("{:016x}", fastrand::u64(..));
        let mut session = Self {
            pty,
            splitter: Splitter::new(&nonce),
            nonce,
            levels: Vec::new(),
            program: None,
            unsettled: false,
            is_local: *route == Route::Here,
            taken_by: None,
            notes: Vec::new(),
            variables: Vec::new(),
            buffer: vec![0; 1 << 16].into(),
            counter: 0,
            signals,
        };
        let mut said = Bounded::new(OWN_SCRIPT_LIMIT, signals);
        let typing = Typing { opening: Some(Opening::Nested), ..Typing::default() };
        let mut exchange = Exchange::new(&mut session, &typing, &mut said).already_begun();
        if *route == Route::Here {
            // No question can come first, so there is no need to wait for a prompt.
            exchange.probe();
        }
        match exchange.finish() {
            Ending::Entered => Ok(session),
            Ending::Unsupported(reason) => Err(reason),
            _ => Err(said.text.trim().lines().last().unwrap_or("the shell showed no prompt").to_owned()),
        }
    }

    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// What this session's marks carry, for a script that prints one.
    pub fn nonce(&self) -> &str {
        &self.nonce
    }

    pub fn program_prompt(&self) -> Option<&str> {
        self.program.as_deref()
    }

    /// The shell that began to run the last command. A program's lines go to the shell that started the program.
    pub fn taken_by(&self) -> Option<u32> {
        self.taken_by
    }

    /// The notes that hooks have printed since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Types a command, of any length, into the innermost shell.
    pub fn run(&mut self, command: &str, typing: &Typing, watcher: &mut dyn Watcher) -> Ending {
        // Inside an `eval`, but not inside a sourced file, a change of editor makes bash read the rest from the terminal.
        let sourced = ["o vi", "o emacs"].iter().any(|option| command.starts_with("set ") && command.contains(option));
        let command = if sourced { &format!("source <(printf %s {})", quote(command)) } else { command };
        let asked = format!("__rb_label={} __rb_wanted={}", typing.label, quote(typing.variables));
        let line = |own: &str, text: &str| {
            format!(r#"{asked}; eval "{own}"{text}"$__rb_out"; {{ __rb_end "$?"; }} 2>/dev/null"#)
        };
        self.taken_by = None;
        match self.type_line(command, line) {
            Ok(()) => Exchange::new(self, typing, watcher).finish(),
            Err(ending) => ending,
        }
    }

    /// Types one line at the prompt of the running program.
    pub fn tell(&mut self, line: &str, typing: &Typing, watcher: &mut dyn Watcher) -> Ending {
        self.program = None;
        // A line editor would take a tab for a wish to complete. Ctrl-V quotes it, with or without one.
        self.press(&format!("{}\n", line.replace('\t', "\x16\t")));
        Exchange::new(self, typing, watcher).already_begun().echoing(line).finish()
    }

    /// Runs a script of runbook's own in a subshell of the innermost shell, with its output going to `watcher`.
    pub fn stream(&mut self, script: &str, watcher: &mut dyn Watcher) -> Ending {
        self.call("__rb_ask", script, watcher)
    }

    /// Likewise, for a short answer.
    pub fn ask(&mut self, script: &str) -> Result<Reply, Ending> {
        self.reply(|session, said| session.stream(script, said))
    }

    /// The values of the variables that the last command asked for, exported or not, and of those that are `named`.
    pub fn variables(&mut self, named: &[String]) -> Vec<(String, String)> {
        const LINE_BREAK: &str = "~|~";
        let mut names = std::mem::take(&mut self.variables);
        names.sort();
        names.dedup();
        let mut glance = |script: &str| {
            self.reply(|session, said| session.call("__rb_glance", script, said)).unwrap_or_default().text
        };
        let is_name =
            |name: &&String| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let shown = names.iter().chain(named).filter(is_name);
        let words: String =
            shown.map(|name| format!(r#" "{name}=${{{name}+${{{name}//$'\n'/"{LINE_BREAK}"}}}}""#)).collect();
        let values = if words.is_empty() { words } else { glance(&format!(r"builtin printf '%s\n'{words}")) };
        let pairs = values.lines().filter_map(|line| line.split_once('='));
        pairs.map(|(name, value)| (name.to_owned(), value.replace(LINE_BREAK, "\n"))).collect()
    }

    /// `function` is one of the hooks that take a script.
    fn call(&mut self, function: &str, script: &str, watcher: &mut dyn Watcher) -> Ending {
        match self.type_line(script, |own, text| format!(r#"{{ : "{own}"; {function} {text}; }} 2>/dev/null"#)) {
            Ok(()) => Exchange::new(self, &Typing::default(), watcher).finish(),
            Err(ending) => ending,
        }
    }

    /// Runs a script of runbook's own in the innermost shell itself, to change it.
    /// `variables` is as in [`Typing`].
    pub fn source(&mut self, script: &str, variables: &str) -> Result<Reply, Ending> {
        self.reply(|session, said| session.run(script, &Typing { variables, ..Typing::default() }, said))
    }

    fn reply(&mut self, run: impl FnOnce(&mut Self, &mut Bounded) -> Ending) -> Result<Reply, Ending> {
        let mut said = Bounded::new(OWN_SCRIPT_LIMIT, self.signals);
        match run(self, &mut said) {
            Ending::Status(status) => Ok(Reply { status, text: said.text }),
            ending @ (Ending::Stopped | Ending::Question(_)) => {
                self.interrupt();
                Err(ending)
            }
            ending => Err(ending),
        }
    }

    /// Stops whatever runs, as gently as will do: a program at its prompt gets Ctrl-D first.
    /// If no shell comes back, none counts as open any more.
    pub fn interrupt(&mut self) {
        // A command that runs a job may need two Ctrl-Cs within a second, or answer one with a question.
        let questions = WORDS.iter().flat_map(|words| words.questions).chain(&["Quit anyway"]);
        let answers: Vec<_> = questions.map(|question| ((*question).to_owned(), "y".to_owned())).collect();
        let typing = Typing { answers: &answers, ..Typing::default() };
        let first = if self.program.take().is_some() { "\x04" } else { "\x03" };
        for (keys, milliseconds) in [(first, 400), ("\x03", 400), ("\x03", 2500), ("\x1c", 1000), ("", 3000)] {
            if keys.is_empty() {
                self.pty.kill_foreground();
            }
            self.press(keys);
            let mut said = Bounded::new(Duration::from_millis(milliseconds), || 0);
            if !matches!(
                Exchange::new(self, &typing, &mut said).already_begun().finish(),
                Ending::Stopped | Ending::Question(_)
            ) {
                return;
            }
        }
        self.levels.clear();
    }

    /// Ends the innermost shell with `command`. If it will not end, no shell counts as open any more.
    pub fn leave(&mut self, command: &str) {
        let before = self.levels.len();
        if self.source(command, "").is_ok() || self.levels.len() >= before {
            self.levels.clear();
        }
    }

    fn type_line(&mut self, text: &str, line: impl Fn(&str, &str) -> String) -> Result<(), Ending> {
        let own = format!("${{__rb_in_{}?}}", self.levels.last().ok_or(Ending::Lost)?.id);
        self.settle(&own)?;
        let mut pieces = quote_in_pieces(text, LONGEST_PIECE);
        let last = pieces.pop().unwrap_or_default();
        for piece in &pieces {
            self.pty.write(format!("{{ : \"{own}\"; __rb_add {piece}; }} 2>/dev/null\n").as_bytes());
            match Exchange::new(self, &Typing::default(), &mut Bounded::new(OWN_SCRIPT_LIMIT, || 0)).finish() {
                Ending::Status(_) => {}
                _ => return Err(Ending::Lost),
            }
        }
        let text = if pieces.is_empty() { last } else { format!("\"$__rb_text\"{last}") };
        self.pty.write(format!("{}\n", line(&own, &text)).as_bytes());
        Ok(())
    }

    /// Waits until the shell has dealt with every key sent so far, since each prompt discards what was typed ahead.
    fn settle(&mut self, own: &str) -> Result<(), Ending> {
        let deadline = Instant::now() + OWN_SCRIPT_LIMIT;
        let mut patience = Duration::from_millis(250);
        while self.unsettled {
            let count = self.next_number().to_string();
            self.pty.write(format!("{{ : \"{own}\"; __rb_mark settled {count}; }} 2>/dev/null\n").as_bytes());
            let (retry, mut is_last) = (Instant::now() + patience, false);
            patience *= 2;
            while self.unsettled && (is_last || Instant::now() < retry) {
                match self.next_event(Duration::from_millis(50)) {
                    Event::Piece(Piece::Mark(Mark::Settled(settled))) => is_last = settled == count,
                    Event::Piece(Piece::Mark(Mark::Prompt(prompt))) => match self.note_prompt(prompt) {
                        Some(0) => self.unsettled = !is_last,
                        Some(_) => return Err(Ending::Lost),
                        None => {}
                    },
                    Event::Closed => return Err(Ending::Lost),
                    _ if Instant::now() > deadline => return Err(Ending::Stopped),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Returns how many shells have closed, or `None` if the prompt is not of an open one.
    pub(super) fn note_prompt(&mut self, prompt: Prompt) -> Option<usize> {
        let depth = self.levels.iter().position(|level| level.id == prompt.shell)?;
        let closed = self.levels.len() - depth - 1;
        self.levels.truncate(depth);
        self.levels.push(prompt.into());
        Some(closed)
    }

    pub(super) fn next_event(&mut self, wait: Duration) -> Event {
        loop {
            while let Some(piece) = self.splitter.next() {
                match piece {
                    // A loop may say the same many times.
                    Piece::Mark(Mark::Note(note)) if self.notes.contains(&note) => {}
                    Piece::Mark(Mark::Note(note)) => self.notes.push(note),
                    Piece::Mark(Mark::Variables(names)) => self.variables.extend(names),
                    piece => return Event::Piece(piece),
                }
            }
            match self.pty.read(&mut self.buffer, wait) {
                Read::Bytes(count) => self.splitter.push(&self.buffer[..count]),
                Read::Nothing => return Event::Quiet,
                Read::Closed => {
                    self.levels.clear();
                    return Event::Closed;
                }
            }
        }
    }

    pub(super) fn has_unread(&self) -> bool {
        self.splitter.has_more()
    }

    /// Sends keys that are not a command for a known shell.
    pub(super) fn press(&mut self, keys: &str) {
        self.unsettled = true;
        self.pty.write(keys.as_bytes());
    }

    /// Asks whatever shows a prompt what it is, in words that csh, fish and dash understand too.
    pub(super) fn probe(&mut self) {
        let mark = format!(r"printf '\033]7770;{};", self.nonce);
        self.press(&format!(
            r#" {mark}named\037%s\007' "$0"; {mark}probed\037%s\037%s\007' "$BASH_VERSION" "$__rb_id"{}"#,
            '\n'
        ));
    }

    /// Types the hooks into a new bash, and returns the id that its prompts will carry.
    pub(super) fn install(&mut self) -> u32 {
        let id = self.next_number();
        let hooks = without_comments(include_str!("hooks.bash"))
            .replace("@NODE@", &words::node_expansion())
            .replace("@JOB@", &words::job_expansion());
        let hooks = format!("__rb_id={id} __rb_nonce={}\n{hooks}", self.nonce);
        // If the new shell has died by now, the one around it reads this.
        self.press(&format!(" [[ -n ${{__rb_id-}} ]] || eval {}\n", quote(&hooks)));
        id
    }

    fn next_number(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }
}
