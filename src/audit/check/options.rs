//! Options that no program would take, and `#SBATCH` or `#PBS` lines that the scheduler would not read.

use crate::audit::example::is_plain_language;
use crate::audit::finding::{Code, Finding};
use crate::audit::page::{Listing, Page};
use crate::diagnostic::Diagnostic;
use crate::scheduler::is_typographic_dash;
use crate::scheduler::request::Word;

pub fn dashes(page: &Page, listing: &Listing) -> Vec<Finding> {
    let example = &listing.example;
    // An unlabelled block may be prose or output, where a line seldom starts with a program's name.
    let is_sure = example.is_transcript || !is_plain_language(&listing.fence.language);
    let calls = example
        .calls
        .iter()
        .filter(|call| !call.may_fail && (is_sure || !call.program().starts_with(char::is_uppercase)));
    let arguments =
        calls.filter(|call| !["echo", "printf"].contains(&call.program())).flat_map(|call| &call.words[1..]);
    let in_headers = example.headers.iter().flat_map(|header| &header.lines).flat_map(|line| &line.words);
    let finding = |word: &Word| {
        let written = word.text.split('=').next()?;
        let name = written.trim_start_matches(|c| c == '-' || is_typographic_dash(c));
        let is_option = name != written && name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains(' ');
        let dash = written.chars().find(|c| is_option && is_typographic_dash(*c))?;
        // Editors turn `--` into one long dash, and `-` after a space too.
        let is_long = written.chars().count() - name.chars().count() > 1
            || name.len() > 1 && (word.text.contains('=') || name.contains('-'));
        let help = if is_long || name.len() == 1 {
            format!("write `{}{}`", if is_long { "--" } else { "-" }, name.replace(is_typographic_dash, "-"))
        } else {
            "write `-` or `--` in its place".to_owned()
        };
        let error = Diagnostic::error(format!("`{written}` has a typographic dash (U+{:04X})", u32::from(dash)));
        Some(page.finding(Code::TypographicDash, &word.span, error.help(help)))
    };
    arguments.chain(in_headers).filter_map(finding).collect()
}

pub fn unread_lines(page: &Page, listing: &Listing) -> Vec<Finding> {
    let mut found = Vec::new();
    for header in &listing.example.headers {
        for line in header.lines.iter().filter(|line| line.words.first().is_some_and(|word| word.text.starts_with('-')))
        {
            let (prefix, meant) = (&line.prefix, line.syntax.words().directive);
            // Without a shebang, the block may be a list of separate examples.
            let diagnostic = if header.has_shebang { Diagnostic::error } else { Diagnostic::warning };
            if prefix.text != meant {
                let error = diagnostic(format!("`{}` is only a comment to the scheduler", prefix.text));
                found.push(page.finding(Code::MisspeltPrefix, &prefix.span, error.help(format!("write `{meant}`"))));
            } else if line.is_late {
                let error = diagnostic(format!("this `{meant}` line comes after the first command, so it is ignored"));
                found.push(page.finding(Code::LateOption, &prefix.span, error.help("move it above that command")));
            }
        }
    }
    found
}
