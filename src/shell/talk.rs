//! Types commands and runbook's own scripts into a session, and waits for each to end.

use super::exchange::Exchange;
use super::marks::{Mark, Piece};
use super::pty::Pty;
use super::quote::quote_in_pieces;
use super::session::{Event, Session};
use super::typing::Bounded;
use super::{Ending, Environment, Opening, Reply, Route, Typing, Watcher, quote};
use crate::bash::word::is_in_name;
use crate::scheduler::WORDS;
use std::time::{Duration, Instant};

/// A terminal silently cuts a line at 4,095 bytes. This stays well below that.
const LONGEST_PIECE: usize = 2000;

const OWN_SCRIPT_LIMIT: Duration = Duration::from_mins(3);

impl Session {
    /// Starts a shell. If it shows no prompt, the error is what the terminal showed instead.
    ///
    /// `signals` returns the number of signals received. When that rises, any running script of runbook's own is
    /// stopped.
    pub fn open(route: &Route, environment: &Environment, signals: fn() -> u8) -> Result<Self, String> {
        let pty =
            Pty::spawn(&route.interactive(environment)).map_err(|cause| format!("cannot start a shell: {cause}"))?;
        let mut session = Self::new(pty, *route == Route::Here, signals);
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

    /// Types a command, of any length, into the innermost shell.
    pub fn run(&mut self, command: &str, typing: &Typing, watcher: &mut dyn Watcher) -> Ending {
        // If `eval` changes the line editor, bash reads the rest of the text from the terminal. A sourced file does not
        // have that problem.
        let sourced = ["o vi", "o emacs"].iter().any(|option| command.starts_with("set ") && command.contains(option));
        let command = if sourced { &format!("source <(\\builtin printf %s {})", quote(command)) } else { command };
        let asked = format!("__rb_label={} __rb_wanted={}", typing.label, quote(typing.variables));
        let end = if typing.may_set_options { r#"; { __rb_end "$?"; } 2>/dev/null"# } else { "" };
        let line = |own: &str, text: &str| format!(r#"{asked}; eval "{own}"{text}"$__rb_out"{end}"#);
        self.taken_by = None;
        match self.type_line(command, line) {
            Ok(()) => Exchange::new(self, typing, watcher).finish(),
            Err(ending) => ending,
        }
    }

    /// Types one line at the prompt of the running program.
    pub fn tell(&mut self, line: &str, typing: &Typing, watcher: &mut dyn Watcher) -> Ending {
        self.program = None;
        // A line editor would complete a word at a tab. Ctrl-V makes the tab literal, with or without a line editor.
        self.press(&format!("{}\n", line.replace('\t', "\x16\t")));
        Exchange::new(self, typing, watcher).already_begun().echoing(line).finish()
    }

    /// Runs a script of runbook's own in a subshell of the innermost shell, with its output going to `watcher`.
    pub fn stream(&mut self, script: &str, watcher: &mut dyn Watcher) -> Ending {
        self.call("__rb_ask", script, watcher)
    }

    /// Runs a script as [`Self::stream`] does, and returns its output, which should be short.
    pub fn ask(&mut self, script: &str) -> Result<Reply, Ending> {
        self.reply(|session, said| session.stream(script, said))
    }

    /// Runs builtins that change nothing, and returns their output but not their exit code. Unlike [`Self::ask`] it
    /// starts no subshell, which would take ten times as long.
    pub fn ask_builtins(&mut self, script: &str) -> Result<Reply, Ending> {
        self.reply(|session, said| session.call("__rb_ask_builtins", script, said))
    }

    /// Returns the values of the variables that matched the last command's [`Typing::variables`]. They need not be
    /// exported.
    pub fn variables(&mut self) -> Vec<(String, String)> {
        const LINE_BREAK: &str = "~|~";
        let mut names = std::mem::take(&mut self.variables);
        names.sort();
        names.dedup();
        let is_name = |name: &&String| !name.is_empty() && name.chars().all(is_in_name);
        let shown = names.iter().filter(is_name);
        let words: String =
            shown.map(|name| format!(r#" "{name}=${{{name}+${{{name}//$'\n'/"{LINE_BREAK}"}}}}""#)).collect();
        let values = if words.is_empty() {
            words
        } else {
            self.ask_builtins(&format!(r"builtin printf '%s\n'{words}")).unwrap_or_default().text
        };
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
        self.reply(|session, said| {
            session.run(script, &Typing { variables, may_set_options: true, ..Typing::default() }, said)
        })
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

    /// Stops the running command, and tries the gentlest way first. A program at its prompt gets Ctrl-D. If no shell
    /// prompts again, all shells count as closed.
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

    /// Ends the innermost shell with `command`. If it does not end, all shells count as closed.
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
}
