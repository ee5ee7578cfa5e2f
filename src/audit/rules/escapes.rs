//! Steps that spell out a path outside the guide's own directories, or that would change the account itself.

use std::sync::LazyLock;

use regex::Regex;

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::example::Call;
use crate::guide::Action;
use crate::scheduler::request::SYNTAXES;

const WRITERS: [&str; 12] = ["cd", "chmod", "cp", "install", "ln", "mkdir", "mv", "rm", "rsync", "tar", "tee", "touch"];

/// A site's own directories for users' files. The manual's `/home/user` stands for the scratch home in output only.
const OWN_PATH: &str = r"(?:~[a-z$]|/(?:home|users?|scratch|work|projects?|projappl|lustre|gpfs)/)[^\s;|&]*";
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^{OWN_PATH}")).unwrap());
static REDIRECTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r#"(?:^|\s)[0-9&]?>>?\s*"?({OWN_PATH})"#)).unwrap());

/// A cause, and the way out.
type Escape = (String, &'static str);

pub fn from_home(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let (Some(step), example) = (page.step_of(listing), &listing.example) else { return Vec::new() };
    let mut escapes = Vec::new();
    if let Action::File { path } = &step.action {
        escapes.extend(ARGUMENT.is_match(path).then(|| (&step.span, own_path(path))));
    }
    let is_run = !step.options.dry && !matches!(step.action, Action::Program(_));
    if is_run && (!matches!(step.action, Action::File { .. }) || step.code().starts_with("#!")) {
        escapes.extend(example.calls.iter().filter_map(|call| Some((&call.words[0].span, of_call(call)?))));
        escapes.extend(
            REDIRECTION.captures(&step.code()).map(|found| (&step.span, own_path(found[1].trim_end_matches('"')))),
        );
    }
    let finding = |(span, (cause, help)): (_, Escape)| {
        page.finding(Code::EscapesHome, span, Diagnostic::warning(cause).help(help))
    };
    escapes.into_iter().map(finding).collect()
}

fn of_call(call: &Call) -> Option<Escape> {
    let program = call.program();
    let has = |letters: &str| {
        call.arguments()
            .filter_map(|word| word.strip_prefix('-'))
            .any(|flags| !flags.starts_with('-') && flags.contains(|c| letters.contains(c)))
    };
    let changes_account = ["crontab", "chsh"].contains(&program)
        || SYNTAXES.iter().any(|syntax| syntax.account_commands().contains(&program));
    match program {
        _ if changes_account && !has("l") => Some((
            format!("`{program}` would change the real account, so `verify` refuses it"),
            "leave this block unmarked",
        )),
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
        "use `$SCRATCH` or `~`, where the guide has directories of its own, or add a `cleanup` step",
    )
}
