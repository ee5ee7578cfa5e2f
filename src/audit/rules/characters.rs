//! Characters that a word processor or a web page has put into a command.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::example::passage::Kind;
use crate::example::programs::is_common;
use crate::page::{MOST_WARNINGS, Source};
use crate::scheduler::is_typographic_dash;
use crate::scheduler::request::Word;

const ENTITIES: [(&str, &str); 5] = [("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&nbsp;", " ")];

pub fn dashes(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let example = &listing.example;
    // An unlabelled block may be prose or output, where a line seldom starts with a program's name.
    let calls = example.calls.iter().filter(|call| {
        !call.may_fail
            && (call.is_sure || call.program().starts_with(|c: char| c.is_ascii_lowercase()))
            && !["echo", "printf"].contains(&call.program())
    });
    let arguments = calls.flat_map(|call| call.words.iter().map(|word| (word, call.is_sure)));
    let in_headers = example.headers.iter().flat_map(|header| &header.lines).flat_map(|line| &line.words);
    let finding = |(word, is_sure): (&Word, bool)| {
        let dash = word.text.chars().find(|c| is_typographic_dash(*c))?;
        let typed = page.source.text.get(word.span.clone())?;
        let (written, meant) = dashed_option(&word.text).or_else(|| {
            let is_inside = |(at, _): (usize, &str)| {
                typed[..at].ends_with(char::is_alphanumeric)
                    && typed[at + dash.len_utf8()..].starts_with(char::is_alphanumeric)
            };
            let is_plain = is_sure && typed == word.text && typed.match_indices(dash).all(is_inside);
            is_plain.then(|| (typed, Some(typed.replace(is_typographic_dash, "-"))))
        })?;
        let help =
            meant.as_ref().map_or("write `-` or `--` in its place".to_owned(), |meant| format!("write `{meant}`"));
        let error = Diagnostic::error(format!("`{written}` has a typographic dash (U+{:04X})", u32::from(dash)));
        let finding = page.finding(Code::TypographicDash, &word.span, error.help(help));
        Some(match meant.filter(|_| typed.starts_with(written)) {
            Some(meant) => finding.fixed_by(word.span.start..word.span.start + written.len(), meant),
            None => finding,
        })
    };
    arguments.chain(in_headers.map(|word| (word, true))).filter_map(finding).take(MOST_WARNINGS).collect()
}

/// The name of an option that has a typographic dash, and what is meant if that is clear.
fn dashed_option(word: &str) -> Option<(&str, Option<String>)> {
    let written = word.split('=').next().filter(|written| written.contains(is_typographic_dash))?;
    let name = written.trim_start_matches(|c| c == '-' || is_typographic_dash(c));
    if name == written || !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || name.contains(' ') {
        return None;
    }
    // Editors turn `--` into one long dash, and `-` after a space too.
    let dashes = &written[..written.len() - name.len()];
    let name = name.replace(is_typographic_dash, "-");
    let meant = match name.trim_end_matches(|c: char| c.is_ascii_digit()).len() {
        _ if dashes == "-" => Some("-"),
        _ if dashes.chars().count() > 1 => Some("--"),
        0 | 1 => Some("-"),
        _ if name.starts_with(char::is_uppercase) => None,
        _ => (word.contains('=') || name.contains('-')).then_some("--"),
    };
    Some((written, meant.map(|dashes| format!("{dashes}{name}"))))
}

/// Curly quotes, special spaces, ligatures and HTML entities, outside strings and comments.
pub fn others(subject: &Subject) -> Vec<Finding> {
    let Subject { page, listing, .. } = subject;
    let (example, mut found) = (&listing.example, Vec::new());
    // No shell assigns as `f(i,j) = 0` does.
    let assigns_with_spaces =
        LazyCell::new(|| listing.fence.lines.iter().any(|line| line.text.split_whitespace().nth(1) == Some("=")));
    for (index, passage) in example.passages.iter().enumerate() {
        if passage.fails || passage.text.is_ascii() && !passage.text.contains('&') {
            continue;
        }
        // Code in another language often has a shell's label, and then seldom parses.
        let is_shell = passage.line.unexpected.is_none() && !passage.text.contains(" //") && !*assigns_with_spaces;
        let calls = example.calls[example.calls.partition_point(|call| call.origin.0 < index)..].iter();
        let calls = calls.take_while(|call| call.origin.0 == index).filter(|call| call.is_sure && is_shell);
        let starts: BTreeSet<usize> = calls.map(|call| passage.line.commands[call.origin.1].at).collect();
        let mut start = 0;
        let mut in_command = false;
        for line in passage.text.split_inclusive('\n') {
            let (span, first) = (start..start + line.len(), line.split_whitespace().next().unwrap_or_default());
            in_command |= matches!(passage.kind, Kind::Script | Kind::Typed)
                || starts.range(span.clone()).next().is_some()
                || is_common(first) && passage.kind != Kind::Document
                || passage.kind == Kind::Labelled && is_shell && first.contains('=');
            // A curly quote that is meant to close a plain one leaves the string open.
            let is_open =
                |at: usize| passage.line.unclosed.as_ref().is_some_and(|sign| (span.start..at).contains(&sign.start));
            let is_read = |at: usize| passage.is_bare(start + at) || is_open(start + at);
            if in_command && found.len() < MOST_WARNINGS {
                found.extend(on_line(subject, line, is_read, |bytes| {
                    passage.span(start + bytes.start..start + bytes.end)
                }));
            }
            (start, in_command) = (span.end, in_command && line.ends_with("\\\n"));
        }
    }
    for line in example.headers.iter().flat_map(|header| &header.lines) {
        let span = line.prefix.span.start..line.words.last().unwrap_or(&line.prefix).span.end;
        let text = page.source.text.get(span.clone()).unwrap_or_default();
        let is_read = |at: usize| text[..at].matches(['"', '\'']).count().is_multiple_of(2);
        found.extend(on_line(subject, text, is_read, |bytes| span.start + bytes.start..span.start + bytes.end));
    }
    found
}

/// At most one finding of each code, whose fix mends the whole line.
fn on_line(
    Subject { page, .. }: &Subject,
    line: &str,
    is_read: impl Fn(usize) -> bool,
    place: impl Fn(Range<usize>) -> Range<usize>,
) -> Vec<Finding> {
    let suspects = line.char_indices().filter(|(_, c)| !c.is_ascii() || *c == '&');
    let all_wrong: Vec<WrongCharacter> =
        suspects.filter_map(|(at, c)| wrong_character(line, at, c).filter(|_| is_read(at))).collect();
    let finding = |code: Code| {
        let own: Vec<&WrongCharacter> = all_wrong.iter().filter(|wrong| wrong.code == code).collect();
        let (first, last) = (own.first()?, own.last()?);
        let finding = page.finding(code, &place(first.span.clone()), first.diagnostic.clone());
        let edits = own.iter().map(|wrong| {
            (wrong.span.start - first.span.start..wrong.span.end - first.span.start, wrong.meant.to_owned())
        });
        let (whole, typed) = (place(first.span.start..last.span.end), &line[first.span.start..last.span.end]);
        // A lone quote would only open a string.
        let is_paired = code != Code::TypographicQuote || {
            let count =
                |plain: &str| own.iter().filter(|wrong| wrong.meant == plain).count() + line.matches(plain).count();
            count("'").is_multiple_of(2) && count("\"").is_multiple_of(2)
        };
        // The page's own text has the placeholders, which are masked in the line.
        let own_text = page.source.text.get(whole.clone()).filter(|text| is_paired && text.len() == typed.len());
        Some(match own_text {
            Some(text) => finding.fixed_by(whole, Source::new("", text).edited(edits.collect()).text),
            None => finding,
        })
    };
    [Code::TypographicQuote, Code::SpecialCharacter].into_iter().filter_map(finding).collect()
}

struct WrongCharacter {
    code: Code,
    span: Range<usize>,
    meant: &'static str,
    diagnostic: Diagnostic,
}

fn wrong_character(line: &str, at: usize, c: char) -> Option<WrongCharacter> {
    let (mut span, number) = (at..at + c.len_utf8(), u32::from(c));
    let is_apostrophe = line[..at].ends_with(char::is_alphabetic) && line[span.end..].starts_with(char::is_alphabetic);
    let (meant, what) = match c {
        '’' if is_apostrophe => return None,
        '“' | '”' | '„' | '‟' | '″' => ("\"", "a typographic quote"),
        '‘' | '’' | '‚' | '′' | '´' => ("'", "a typographic quote"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {
            ("", "an invisible character")
        }
        _ if c.is_whitespace() => (" ", "a special space"),
        'ﬀ' | 'ﬁ' | 'ﬂ' | 'ﬃ' | 'ﬄ' => {
            (["ff", "fi", "fl", "ffi", "ffl"][(number - 0xFB00) as usize], "a ligature")
        }
        '∼' | '˜' | '～' => ("~", "a look-alike of `~`"),
        '∗' => ("*", "a look-alike of `*`"),
        '⁄' | '∕' => ("/", "a look-alike of `/`"),
        '∣' | '｜' => ("|", "a look-alike of `|`"),
        '＝' => ("=", "a look-alike of `=`"),
        '&' => {
            let (entity, meant) = ENTITIES.iter().find(|(entity, _)| line[at..].starts_with(entity))?;
            span.end = at + entity.len();
            (*meant, "an HTML entity")
        }
        _ => return None,
    };
    let code = if what.ends_with("quote") { Code::TypographicQuote } else { Code::SpecialCharacter };
    let message = match c {
        '&' => format!("`{}` is {what}, which a code block shows as it is", &line[span.clone()]),
        _ if code == Code::TypographicQuote => format!("`{c}` is {what} (U+{number:04X}), and quotes nothing"),
        _ => format!("this command has {what} (U+{number:04X})"),
    };
    let help = match meant {
        "" => "delete it".to_owned(),
        " " => "type a plain space".to_owned(),
        _ => format!("write `{meant}`"),
    };
    Some(WrongCharacter { code, span, meant, diagnostic: Diagnostic::error(message).help(help) })
}
