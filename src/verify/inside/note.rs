//! Parses notes. A note is a message to runbook from the traps or from a stand-in for a submit command. `notes.bash`
//! writes them.

/// Ends a note in a file.
pub const END: char = '\x1e';
const SEPARATOR: char = '\x1f';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub label: Label,
    pub body: Body,
}

/// Which command or job a note belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    /// The note comes from the command with this number, or from a process that it started.
    Command(usize),
    /// The note comes from the script of the job with this id, or from a process that it started.
    Job(String),
    Unknown,
}

/// What a note says. `script` is always a file's name, and is empty for the step's own text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// The script is watched from its first line.
    Began {
        script: String,
        text: String,
    },
    /// The script is no longer watched. `cause` is `trap` if it sets its own DEBUG or RETURN trap, and `verbose` under
    /// `set -v`.
    Blind {
        script: String,
        cause: String,
    },
    Failure(Failure),
    Submitted(Submission),
    /// A task was started in the job that carries the guide. `script` has its options, and `said` is the reply of the
    /// scheduler's test.
    Requested {
        said: String,
        script: String,
    },
    /// A command was not run, because it was not safe. This is the sentence that says so.
    Refused(String),
    /// The guide's account could not be set up, for this reason.
    Unavailable(String),
    /// A path of runbook's own stands for a real one.
    Alias {
        path: String,
        real: String,
    },
    /// Text of runbook's own, which no output may show.
    Unseen(String),
    /// The names and values of variables that may hold a secret.
    Secrets(Vec<(String, String)>),
    /// Another note could not be written.
    Lost,
    /// The note cannot be parsed. This is its text.
    Unreadable(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub seen: Seen,
    pub script: String,
    pub next: Next,
    /// `$?`.
    pub status: i32,
    /// The exit code of each stage of the pipeline.
    pub statuses: Vec<i32>,
    pub line: usize,
    /// The text of the script. It is empty for typed commands.
    pub text: String,
    /// The most recent commands as bash prints them, the latest first. The list is never empty.
    pub commands: Vec<String>,
}

/// What followed a failure in the same shell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Nothing,
    /// A command that does not look at the exit code.
    Other,
    /// A command that reads `$?`.
    ReadsStatus,
    /// A command that reads `PIPESTATUS`.
    ReadsStatuses,
}

/// How a failure was noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// The ERR trap ran, so `set -e` would have stopped there.
    Error,
    /// The DEBUG trap saw new exit codes before the next command.
    After,
    /// The DEBUG trap saw the same exit codes as before, so they may still be those of an earlier pipeline.
    Again,
    /// The command ran in the background, and the guide did not ask for its exit code.
    Background,
    /// The same, but the process had gone so soon that it may have been no job.
    Gone,
}

/// A call of a scheduler's submit command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Submission {
    pub status: i32,
    /// What the submit command wrote to standard output.
    pub said: String,
    /// The text of the job script, if an argument names one.
    pub text: String,
    /// The command's name comes first.
    pub arguments: Vec<String>,
}

impl Submission {
    pub fn program(&self) -> &str {
        self.arguments.first().map_or("", String::as_str)
    }
}

impl Note {
    pub fn parse(note: &str) -> Self {
        // A terminal puts CR before LF.
        let note = note.replace('\r', "");
        let fields: Vec<&str> = note.split(SEPARATOR).collect();
        let label = match fields[0].strip_prefix("job.") {
            Some(id) => Label::Job(id.to_owned()),
            None => fields[0].parse().map_or(Label::Unknown, Label::Command),
        };
        let unreadable = || Body::Unreadable(note.replace(SEPARATOR, " "));
        let body = fields.get(1..).and_then(body).unwrap_or_else(unreadable);
        Self { label, body }
    }

    /// Parses all the notes in `text`, which is the content of several note files joined together.
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        text.split_inclusive(END).filter_map(|note| note.strip_suffix(END)).map(Self::parse)
    }

    pub fn submission(&self) -> Option<&Submission> {
        if let Body::Submitted(submission) = &self.body { Some(submission) } else { None }
    }
}

fn body(fields: &[&str]) -> Option<Body> {
    let owned = |words: &[&str]| words.iter().map(ToString::to_string).collect();
    Some(match *fields {
        ["began", script, text] => Body::Began { script: script.to_owned(), text: text.to_owned() },
        ["blind", script, cause] => Body::Blind { script: script.to_owned(), cause: cause.to_owned() },
        ["submitted", status, said, text, ref arguments @ ..] => Body::Submitted(Submission {
            status: status.parse().ok()?,
            said: said.to_owned(),
            text: text.to_owned(),
            arguments: owned(arguments),
        }),
        ["requested", said, script] => Body::Requested { said: said.to_owned(), script: script.to_owned() },
        ["refused", sentence] => Body::Refused(sentence.to_owned()),
        ["unavailable", reason] => Body::Unavailable(reason.to_owned()),
        ["alias", path, real] => Body::Alias { path: path.to_owned(), real: real.to_owned() },
        ["unseen", text] => Body::Unseen(text.to_owned()),
        ["secrets", ref all @ ..] => Body::Secrets(
            all.iter().filter_map(|one| one.split_once('=')).map(|(name, value)| (name.into(), value.into())).collect(),
        ),
        ["lost"] => Body::Lost,
        [seen, script, next, status, statuses, line, text, ref commands @ ..] => Body::Failure(Failure {
            seen: match seen {
                "error" => Seen::Error,
                "after" => Seen::After,
                "again" => Seen::Again,
                "background" => Seen::Background,
                "gone" => Seen::Gone,
                _ => return None,
            },
            script: script.to_owned(),
            next: match next {
                "0" => Next::Nothing,
                "1" => Next::Other,
                "status" => Next::ReadsStatus,
                "statuses" => Next::ReadsStatuses,
                _ => return None,
            },
            status: status.parse().ok()?,
            statuses: statuses_in(statuses)?,
            line: line.parse().ok()?,
            text: text.to_owned(),
            commands: Some(commands).filter(|commands| !commands.is_empty()).map(owned)?,
        }),
        _ => return None,
    })
}

/// Each status ends with `#`, and may follow one character of the guide's IFS.
fn statuses_in(list: &str) -> Option<Vec<i32>> {
    let number = |status: &str| status.strip_prefix(|c: char| !c.is_ascii_digit()).unwrap_or(status).parse().ok();
    list.strip_suffix('#')?.replace("##", "#").split('#').map(number).collect()
}
