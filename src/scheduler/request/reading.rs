//! Finds option lines that the scheduler reads differently from what their author meant.

use std::ops::Range;

use super::{Given, Header, Name, OptionLine, Request, Word};
use crate::diagnostic::Diagnostic;
use crate::placeholder::is_literal;
use crate::scheduler::is_typographic_dash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misreading {
    StrayWord,
    Variable,
    BadValue,
    Repeated,
}

pub struct Misread {
    pub kind: Misreading,
    pub span: Range<usize>,
    pub diagnostic: Diagnostic,
    /// The text that should replace `span`, if there is no doubt about it.
    pub meant: Option<String>,
}

impl Misreading {
    fn at(self, span: &Range<usize>, diagnostic: Diagnostic) -> Misread {
        Misread { kind: self, span: span.clone(), diagnostic, meant: None }
    }
}

/// `text` is the text that the spans of `header` refer to.
pub fn misreadings(text: &str, header: &Header) -> Vec<Misread> {
    let mut found = Vec::new();
    for line in header.lines.iter().filter(|line| line.is_for(line.syntax)) {
        // Another rule reports the special character, which is the real cause.
        if line.words.iter().any(|word| word.text.contains(|c: char| !c.is_ascii() && !c.is_alphanumeric())) {
            continue;
        }
        let options = line.syntax.options(line.syntax.words().submit, &line.words, true);
        let variable = options.iter().filter(|_| !header.is_expanded).find_map(|given| variable(line, given));
        let value = || options.iter().find_map(|given| bad_value(header, line, given));
        found.extend(variable.or_else(|| stray(text, line, &options)).or_else(value));
    }
    if header.has_shebang && header.has_commands {
        found.extend(Request::of_header(header).iter().flat_map(repeated));
    }
    found
}

/// The word that holds an option's value.
fn value_word<'a>(line: &'a OptionLine, given: &Given<'a>) -> &'a Word {
    let is_value = |word: &&Word| given.value.is_some_and(|value| std::ptr::eq(value, word.text.as_str()));
    line.words.iter().find(is_value).unwrap_or(given.word)
}

fn stray(text: &str, line: &OptionLine, options: &[Given]) -> Option<Misread> {
    let (program, directive) = (line.syntax.words().submit, line.syntax.words().directive);
    let error = |span: &Range<usize>, message: String, help: &str| {
        Misreading::StrayWord.at(span, Diagnostic::error(message).help(help))
    };
    if let Some(quote) = line.open_quote.as_ref().filter(|_| line.words.len() <= options.len() * 2) {
        return Some(error(quote, format!("this quote is not closed on its `{directive}` line"), "close it"));
    }
    if let Some(last) = line.words.last().filter(|word| word.text == "\\") {
        let message = format!("a backslash does not continue a `{directive}` line");
        return (!line.syntax.continues_lines())
            .then(|| error(&last.span, message, &format!("start each line with `{directive}`")));
    }
    for pair in line.words.windows(2) {
        let (left, right) = (pair[0].text.as_str(), pair[1].text.as_str());
        let is_cut = left.starts_with('-') && right.starts_with('=')
            || left.ends_with(['=', ',', ':']) && right.starts_with(|c: char| c.is_alphanumeric() || "</".contains(c))
            || ["-", "--"].contains(&left) && right.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-');
        if is_cut {
            let last = line.words.iter().find(|word| right == "=" && word.span.start > pair[1].span.start);
            let span = pair[0].span.start..last.unwrap_or(&pair[1]).span.end;
            let parts = [Some(&pair[0]), Some(&pair[1]), last].into_iter().flatten();
            let meant: String = parts.filter_map(|word| text.get(word.span.clone())).collect();
            let message = format!("{program} ends the option at the space after `{left}`");
            return Some(Misread { meant: Some(meant.clone()), ..error(&span, message, &format!("write `{meant}`")) });
        }
    }
    if let Some(given) = options.iter().find(|given| given.value.is_some_and(|value| value.starts_with('='))) {
        let message = format!("{program} takes the `=` in `{}` for a part of the value", given.word.text);
        return Some(error(&given.word.span, message, "write `--name=VALUE` with one `=`, or `-n VALUE` with none"));
    }
    let is_taken = |index: usize, word: &Word| {
        let follows = |given: &Given| index > 0 && std::ptr::eq(given.word, &line.words[index - 1]);
        word.text.starts_with('-')
            || is_annotation(&word.text)
            || options.iter().any(|given| {
                std::ptr::eq(given.word, word)
                    || std::ptr::eq(value_word(line, given), word)
                    || !matches!(given.name, Name::Known(_)) && given.value.is_none() && follows(given)
            })
    };
    let (index, word) = line.words.iter().enumerate().find(|(index, word)| !is_taken(*index, word))?;
    let shows_a_form =
        !is_literal(&word.text) || word.text.contains(['[', ']']) || word.text.contains(is_typographic_dash);
    if index == 0 {
        let with_dashes = [Word { text: format!("--{}", word.text), span: word.span.clone() }];
        let read = line.syntax.options(program, &with_dashes, true);
        let is_name = read.first().is_some_and(|given| matches!(given.name, Name::Known(name) if name == word.text));
        let help = format!("write `--{}`", word.text);
        return is_name.then(|| error(&word.span, format!("`{}` is no option without its dashes", word.text), &help));
    }
    let span = word.span.start..line.words.last()?.span.end;
    let message = format!("`{}` is neither an option nor a comment to {program}", text.get(span.clone())?);
    let help = "put `#` before a comment, quotes around a value with spaces, and `=` before an optional value";
    (!shows_a_form && !options.is_empty()).then(|| error(&span, message, help))
}

/// True for a word such as `(1)`. In a comment, Material for MkDocs shows it as the marker of an annotation, and leaves
/// it out when a reader copies the code.
pub fn is_annotation(word: &str) -> bool {
    let number = word.trim_end_matches('!').strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    number.is_some_and(|number| number.parse::<u8>().is_ok())
}

fn variable(line: &OptionLine, given: &Given) -> Option<Misread> {
    let (Name::Known(name), value) = (&given.name, given.value?) else { return None };
    let is_variable =
        |(at, _): &(usize, &str)| value[at + 1..].starts_with(|c: char| c.is_alphabetic() || "_{(".contains(c));
    let is_path = line.syntax.path_options().contains(name);
    let start = value.match_indices('$').find(is_variable).map(|(at, _)| at).or(value.find('`'));
    let start = start.or((is_path && value.starts_with('~')).then_some(0))?;
    let length = value[start..].find(['/', '.', ':', ',', '-']).unwrap_or(value.len() - start);
    let written = &value[start..start + length];
    if line.syntax.expands(name, written) {
        return None;
    }
    let program = line.syntax.words().submit;
    let message = format!("{program} does not expand `{written}` in a `{}` line", line.syntax.words().directive);
    // Outside a path, the variable may be the page's way to write a placeholder, so it is only a warning.
    let diagnostic = if is_path { Diagnostic::error(message) } else { Diagnostic::warning(message) };
    let help = format!("write the value out, or give this option on the `{program}` command line");
    Some(Misreading::Variable.at(&value_word(line, given).span, diagnostic.help(help)))
}

fn bad_value(header: &Header, line: &OptionLine, given: &Given) -> Option<Misread> {
    let Name::Known(name) = given.name else { return None };
    let (span, program) = (&value_word(line, given).span, line.syntax.words().submit);
    let Some(value) = given.value else {
        let error = Diagnostic::error(format!("`{}` has no value", given.word.text)).help("write it on the same line");
        let is_missing = header.has_shebang && line.syntax.needs_value(name);
        return is_missing.then(|| Misreading::BadValue.at(span, error));
    };
    let help = line.syntax.form_of_value(name, value).filter(|_| is_literal(value))?;
    Some(
        Misreading::BadValue
            .at(span, Diagnostic::error(format!("{program} cannot read the value `{value}`")).help(help)),
    )
}

fn repeated(request: &Request) -> Vec<Misread> {
    let overruled = |given: &Given| {
        let Name::Known(name) = given.name else { return None };
        let last = request.given(name).filter(|last| last.value != given.value && !request.syntax.adds_up(name))?;
        let message = format!("`{}` has no effect, since a later line sets this option again", given.word.text);
        let help = format!("{} takes the last value, `{}`: remove one of the two", request.program, last.value?);
        Some(Misreading::Repeated.at(&given.word.span, Diagnostic::warning(message).help(help)))
    };
    request.options.iter().filter_map(overruled).collect()
}
