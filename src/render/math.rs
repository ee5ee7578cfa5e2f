//! Writes TeX as MathML, which browsers draw with no script or download.

use std::sync::Once;
use std::{panic, thread};

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, ParserError, RenderConfig, Storage};

use super::escape::{escape, escaped};

/// Commands, groups and scripts. The TeX parser may recurse on each, and real formulas have some tens.
const MOST_PARTS: usize = 300;
/// Enough for that many levels. The parser's frames are large.
const STACK_MIB: usize = 64;
const THREAD_NAME: &str = "tex";
/// A macro could recurse past any limit, and would not reach the next formula.
const DEFINITIONS: [&str; 6] = ["def", "let", "futurelet", "newcommand", "renewcommand", "providecommand"];

/// On failure the TeX is shown as it was typed, and the reason is returned.
pub fn write(tex: &str, display: bool, out: &mut String) -> Result<(), String> {
    let mathml = mathml(tex, display);
    match &mathml {
        Ok(mathml) => out.push_str(mathml),
        Err(_) => {
            out.push_str("<code>");
            escape(tex, out);
            out.push_str("</code>");
        }
    }
    mathml.map(drop)
}

/// The parser knows LaTeX's `\frac{a}{b}`, but not plain TeX's `{a \over b}`.
fn without_over(tex: &str) -> String {
    let mut plain = String::new();
    // Where each open group starts, and whether it has become a fraction.
    let mut groups = vec![(0, false)];
    let mut rest = tex;
    while let Some(character) = rest.chars().next() {
        let after_over = rest.strip_prefix("\\over").filter(|after| !after.starts_with(char::is_alphabetic));
        if let (Some(after), Some((start, is_fraction @ false))) = (after_over, groups.last_mut()) {
            plain.insert_str(*start, "\\frac{");
            plain.push_str("}{");
            (rest, *is_fraction) = (after, true);
            continue;
        }
        let length = rest.chars().take(if character == '\\' { 2 } else { 1 }).map(char::len_utf8).sum();
        plain.push_str(&rest[..length]);
        rest = &rest[length..];
        match character {
            '{' => groups.push((plain.len(), false)),
            '}' if groups.pop().is_some_and(|(_, is_fraction)| is_fraction) => plain.push('}'),
            _ => {}
        }
    }
    plain + if groups.first() == Some(&(0, true)) { "}" } else { "" }
}

fn mathml(tex: &str, display: bool) -> Result<String, String> {
    if tex.matches(['\\', '{', '^', '_']).count() > MOST_PARTS {
        return Err(format!("it passes the limit of {MOST_PARTS} commands, groups and scripts"));
    }
    let mut commands = tex.split('\\').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
    if let Some(command) = commands.find(|command| DEFINITIONS.contains(command)) {
        return Err(format!("macros cannot be defined with \\{command}"));
    }
    silence_the_parsers_panics();
    thread::scope(|scope| {
        let builder = thread::Builder::new().name(THREAD_NAME.to_owned()).stack_size(STACK_MIB << 20);
        let worker = builder.spawn_scoped(scope, || convert(tex, display));
        worker.map_err(|error| error.to_string())?.join().map_err(|_| "the TeX parser failed on it".to_owned())?
    })
}

/// The parser panics on some bad input, such as `\charé`. The warning about the formula is all that a user needs.
fn silence_the_parsers_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(THREAD_NAME) {
                report(info);
            }
        }));
    });
}

fn convert(tex: &str, display: bool) -> Result<String, String> {
    // The parser writes this as it stands.
    let typed = escaped(tex.trim());
    let (tex, storage) = (&without_over(tex), Storage::new());
    let first_line = |error: ParserError| error.to_string().lines().next().unwrap_or_default().to_owned();
    let events = Parser::new(tex, &storage).collect::<Result<Vec<_>, _>>().map_err(first_line)?;
    let display_mode = if display { DisplayMode::Block } else { DisplayMode::Inline };
    let mut mathml = String::new();
    let config = RenderConfig { display_mode, annotation: Some(&typed), ..RenderConfig::default() };
    pulldown_latex::push_mathml(&mut mathml, events.into_iter().map(Ok::<_, ParserError>), config)
        .map_err(|error| error.to_string())?;
    Ok(mathml)
}
