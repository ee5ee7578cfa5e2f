//! Writes TeX as MathML, which browsers draw with no script or download.

use std::sync::Once;
use std::{panic, thread};

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, ParserError, RenderConfig, Storage};

use super::escape::{escape, escaped};

/// A formula may have this many commands, groups and scripts. The TeX parser may recurse on each, and real formulas
/// have a few dozen.
const MOST_PARTS: usize = 300;
/// This stack is enough for that many levels, although the parser's frames are large.
const STACK_MIB: usize = 64;
const THREAD_NAME: &str = "tex";
/// These commands define macros and are refused. A macro could recurse past any limit, and would not be known in the
/// next formula.
const DEFINITIONS: [&str; 6] = ["def", "let", "futurelet", "newcommand", "renewcommand", "providecommand"];

/// Writes a formula. If it cannot be converted, writes the TeX as it was typed and returns the reason.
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

/// Rewrites plain TeX's `{a \over b}` as LaTeX's `\frac{a}{b}`, which is the only form that the parser knows.
fn without_over(tex: &str) -> String {
    let mut plain = String::new();
    // For each open group, this holds where it starts and whether it has become a fraction.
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
    // The parser copies this text into its output without escaping it.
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
