//! The known ways in which a step reaches past its scratch home, into the real account.

use std::sync::LazyLock;

use regex::Regex;

use super::Subject;
use crate::audit::code::Code;
use crate::audit::example::Call;
use crate::audit::finding::Finding;
use crate::audit::page::Page;
use crate::diagnostic::Diagnostic;
use crate::guide::{Action, Step};
use crate::scheduler::request::SYNTAXES;

const WRITERS: [&str; 12] = ["cd", "chmod", "cp", "install", "ln", "mkdir", "mv", "rm", "rsync", "tar", "tee", "touch"];

/// A site's own directories for users' files. The manual's `/home/user` stands for the scratch home in output only.
const OWN_PATH: &str = concat!(
    r"(?:\$\{?(?:SCRATCH|WORK|PROJECT|STORE|DATA)(?:DIR|_DIR)?\b\}?|~[a-z$]|",
    r"/(?:home|users?|scratch|work|projects?|projappl|lustre|gpfs)/)[^\s;|&]*"
);
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^{OWN_PATH}")).unwrap());
static REDIRECTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r#"(?:^|\s)[0-9&]?>>?\s*"?({OWN_PATH})"#)).unwrap());

/// A cause, and the way out.
type Escape = (String, &'static str);

pub fn from_home(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let (Some(step), example) = (page.step_of(listing), &listing.example) else { return Vec::new() };
    let mut escapes = Vec::new();
    match &step.action {
        Action::Submit if !step.options.dry => {
            let code = step.code();
            let mut lines =
                example.headers.iter().flat_map(|header| &header.lines).filter(|line| line.is_for(line.syntax));
            let escape = lines.find_map(|line| line.syntax.leaves_home(&[], &code));
            escapes.extend(escape.map(|escape| (&step.span, escape)));
        }
        Action::File { path } => escapes.extend(ARGUMENT.is_match(path).then(|| (&step.span, own_path(path)))),
        _ => {}
    }
    let is_run = !step.options.dry && !matches!(step.action, Action::Program(_));
    if is_run && (!matches!(step.action, Action::File { .. }) || step.code().starts_with("#!")) {
        escapes.extend(example.calls.iter().filter_map(|call| Some((&call.words[0].span, of_call(page, call)?))));
        escapes.extend(
            REDIRECTION.captures(&step.code()).map(|found| (&step.span, own_path(found[1].trim_end_matches('"')))),
        );
    }
    let finding = |(span, (cause, help)): (_, Escape)| {
        page.finding(Code::EscapesHome, span, Diagnostic::warning(cause).help(help))
    };
    escapes.into_iter().map(finding).collect()
}

fn of_call(page: &Page, call: &Call) -> Option<Escape> {
    let program = call.program();
    let has = |letters: &str| {
        call.arguments()
            .filter_map(|word| word.strip_prefix('-'))
            .any(|flags| !flags.starts_with('-') && flags.contains(|c| letters.contains(c)))
    };
    let changes_account = ["ssh-copy-id", "crontab", "chsh"].contains(&program)
        || SYNTAXES.iter().any(|syntax| syntax.account_commands().contains(&program));
    match program {
        "ssh-keygen" if !has("f") => {
            Some(("`ssh-keygen` works in the real ~/.ssh".to_owned(), "name the file with `-f ~/.ssh/NAME`"))
        }
        "ssh" | "scp" | "sftp" if !has("FV") => Some((
            format!("`{program}` uses the keys and settings in the real ~/.ssh"),
            "name a configuration with `-F ~/.ssh/config`",
        )),
        _ if changes_account && !has("l") => {
            Some((format!("`{program}` changes the real account"), "verify this guide under an account of its own"))
        }
        _ if let Some(syntax) = SYNTAXES.iter().find(|syntax| syntax.words().submit == program) => {
            let is_named = |path: &str| call.arguments().any(|word| word.trim_start_matches("./") == path);
            let is_script = |step: &&Step| matches!(&step.action, Action::File { path } if is_named(path));
            let script = page.steps().iter().find(is_script).map(Step::code).unwrap_or_default();
            syntax.leaves_home(&Vec::from_iter(call.arguments()), &script)
        }
        _ if WRITERS.contains(&program) => {
            // A copy only reads its other arguments.
            let read = if ["cp", "install", "ln", "rsync"].contains(&program) {
                call.words.len().saturating_sub(2)
            } else {
                0
            };
            let is_written = program != "tar" || call.arguments().next().is_some_and(|flags| flags.contains('c'));
            call.arguments().skip(read).find(|word| is_written && ARGUMENT.is_match(word)).map(own_path)
        }
        _ => None,
    }
}

fn own_path(path: &str) -> Escape {
    (
        format!("`{path}` is outside the scratch home, so what is written there stays"),
        "add a `cleanup` step, or verify under an account of its own",
    )
}
