//! `module` commands that no module system would read as their author meant.

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::Form;
use crate::diagnostic::Diagnostic;
use crate::example::Call;
use crate::example::module_command::{SUBCOMMANDS, is_subcommand, operands};
use crate::example::passage::Kind;
use crate::names::is_in;
use crate::placeholder::{is_literal, looks_made_up};
use crate::scheduler::request::Word;

/// Those that are common enough for a typo to be recognised.
const MAIN: [&str; 14] = [
    "load", "unload", "avail", "list", "purge", "spider", "swap", "switch", "show", "use", "reset", "restore",
    "whatis", "help",
];

pub struct Garble {
    span: std::ops::Range<usize>,
    message: String,
    help: String,
    /// What is surely meant in place of `span`.
    meant: Option<String>,
}

pub fn garbled(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let example = &listing.example;
    let finding = |call: &Call| {
        let kind = example.passages[call.origin.0].kind;
        // Elsewhere the line may be Fortran, a modulefile or prose.
        let is_shell = listing.form != Form::Inline && matches!(kind, Kind::Script | Kind::Typed | Kind::Labelled);
        let Garble { span, message, help, meant } = garble(call, is_shell)?;
        // In a sentence, `module gcc/12` may be a noun and its name.
        let is_guess = listing.form == Form::Inline && call.words.len() == 2 && meant.is_none();
        let diagnostic = if is_guess { Diagnostic::warning(message) } else { Diagnostic::error(message) };
        let finding = page.finding(Code::GarbledModule, &span, diagnostic.help(help));
        Some(if let Some(meant) = meant { finding.fixed_by(span, meant) } else { finding })
    };
    example.calls.iter().filter(|call| !example.passages[call.origin.0].fails).filter_map(finding).collect()
}

fn slip_for(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    let mut near = MAIN.into_iter().filter(|known| strsim::damerau_levenshtein(known, &word) <= 1 && word.len() > 2);
    near.next().or(["availible", "avialable", "avaliable"].contains(&&*word).then_some("avail"))
}

fn replace(word: &Word, message: String, meant: &str) -> Garble {
    Garble { span: word.span.clone(), message, help: format!("write `{meant}`"), meant: Some(meant.to_owned()) }
}

/// `is_shell` says that the line cannot be prose or another language.
pub fn garble(call: &Call, is_shell: bool) -> Option<Garble> {
    let (program, words) = (&call.words[0], operands(call));
    let first = words.first().map_or("", |word| word.text.as_str());
    match program.text.as_str() {
        "module" => subcommand(&words, is_shell).or_else(|| arguments(&words[1.min(words.len())..], first)),
        // That is a command of modulefiles.
        "module-whatis" => None,
        "ml" if is_subcommand(first) => arguments(&words[1..], first),
        "ml" if first == "module" => arguments(&words, "load"),
        "ml" => {
            let meant = slip_for(first).filter(|meant| words.len() > 1 && meant.ends_with("load"))?;
            Some(replace(words[0], format!("`ml` takes `{first}` for the name of a module"), meant))
        }
        "load" if first == "module" && words.len() == 2 && is_shell => Some(Garble {
            span: program.span.start..words[0].span.end,
            ..replace(program, "there is no command `load`".to_owned(), "module load")
        }),
        name => {
            let joined = name.strip_prefix("module").map(|rest| rest.trim_start_matches(['-', '_']));
            let meant = match joined.filter(|rest| MAIN.contains(rest)) {
                Some(rest) => format!("module {rest}"),
                None => {
                    // `$module` is a prompt with no space after it.
                    let is_slip = name.len() < 9
                        && !name.starts_with('$')
                        && strsim::damerau_levenshtein(&name.to_lowercase(), "module") <= 1;
                    let is_prose =
                        !is_shell && (words.len() > 3 || name.starts_with("Module") || !first.ends_with("load"));
                    (is_slip && (MAIN.contains(&first) || is_shell && slip_for(first) == Some("load")) && !is_prose)
                        .then(|| "module".to_owned())?
                }
            };
            Some(replace(program, format!("there is no command `{name}`"), &meant))
        }
    }
}

fn subcommand(words: &[&Word], is_shell: bool) -> Option<Garble> {
    let word = words.first().filter(|word| word.text.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    let text = word.text.as_str();
    if text.split('/').all(is_subcommand)
        || !is_literal(text)
        || !text.is_ascii()
        || text.contains("command")
        || text.contains('|')
    {
        return None;
    }
    let message = format!("`module` has no subcommand `{text}`");
    if let Some(meant) = slip_for(text) {
        return (is_shell || words.len() > 1 || !text.ends_with("er")).then(|| replace(word, message, meant));
    }
    let help = match text.strip_prefix("load").filter(|rest| rest.contains('/')) {
        // Output and prose also start with the word, as in "module gcc/12 is loaded".
        _ if !is_shell && words.len() > 1 && text != "module" => return None,
        _ if text == "module" => "`module` stands here twice".to_owned(),
        Some(name) => format!("write `load {name}`"),
        None if text.contains('/') => format!("write `module load {text}`"),
        None if is_shell && !looks_made_up(text) => "to load a module, write `module load NAME`".to_owned(),
        None => return None,
    };
    Some(Garble { span: word.span.clone(), message, help, meant: None })
}

/// The words after a subcommand.
fn arguments(names: &[&Word], subcommand: &str) -> Option<Garble> {
    if !is_in("load add unload rm swap switch purge", subcommand) {
        return None;
    }
    let error = |word: &Word, message: String, help: &str| Garble {
        span: word.span.clone(),
        message,
        help: help.to_owned(),
        meant: None,
    };
    names.iter().enumerate().find_map(|(index, word)| {
        let (text, next) = (word.text.as_str(), names.get(index + 1));
        let taken = || format!("`{text}` is taken for the name of a module");
        match text {
            "module" | "ml" if let Some(next) = next.filter(|next| is_in(SUBCOMMANDS, &next.text)) => {
                let is_doubled = index == 0 && next.text == subcommand;
                let end = names.get(2).filter(|_| is_doubled).map(|name| name.span.start);
                let garble = error(
                    word,
                    "two `module` commands have run into one".to_owned(),
                    "give each its own line, or delete the repeated words",
                );
                Some(Garble {
                    span: word.span.start..end.unwrap_or(next.span.end),
                    meant: end.map(|_| String::new()),
                    ..garble
                })
            }
            "load" | "unload" if next.is_some() => Some(error(word, taken(), "delete it, or start a new command")),
            // `[a, b]` shows the choices.
            _ if names[0].text.starts_with(['[', '{']) => None,
            _ if subcommand == "purge" || next.is_none() && !text.starts_with('/') => None,
            _ if text.ends_with(',') && next.is_some_and(|next| is_literal(&next.text)) => {
                Some(Garble { message: taken(), ..replace(word, String::new(), text.trim_end_matches(',')) })
            }
            _ if text.ends_with('/')
                && next.is_some_and(|next| next.text.starts_with(|c: char| c.is_ascii_digit()))
                || index > 0
                    && text
                        .strip_prefix('/')
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with(|c: char| c.is_ascii_digit())) =>
            {
                Some(error(
                    word,
                    "a space splits this module's name from its version".to_owned(),
                    "write `NAME/VERSION`",
                ))
            }
            _ => None,
        }
    })
}
