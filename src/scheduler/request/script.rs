//! The one reader of batch scripts. It takes a whole script, or a block of a page, which may hold a part of a script
//! or several.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Locator, SYNTAXES, Syntax, Word};
use crate::placeholder::as_one_word;

/// A line such as `#SBATCH --time=10`.
pub struct OptionLine {
    /// That of the scheduler which the line is meant for.
    pub syntax: &'static dyn Syntax,
    /// With its `#`, and as it was spelt.
    pub prefix: Word,
    pub words: Vec<Word>,
    /// A command stands between it and the start of its script.
    pub is_late: bool,
    /// The scheduler would read this line if the whole text were submitted as it is.
    pub is_read: bool,
}

impl OptionLine {
    /// Whether it is for this scheduler, and its prefix is spelt right.
    pub fn is_for(&self, syntax: &dyn Syntax) -> bool {
        self.prefix.text == syntax.words().directive
    }
}

/// The option lines of one batch script.
#[derive(Default)]
pub struct Header {
    /// Never empty.
    pub lines: Vec<OptionLine>,
    pub has_shebang: bool,
    pub has_commands: bool,
    /// A line of dots says that something is left out.
    pub has_gap: bool,
}

/// Each of the `lines` comes with its span in `text`, to which the spans of the words then refer.
pub fn headers<'a>(text: &str, lines: impl IntoIterator<Item = (&'a str, Range<usize>)>) -> Vec<Header> {
    static OPTION_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(#[A-Za-z]{3,8})(?:\s+|[-–—])").unwrap());
    let (mut headers, mut open, mut only_comments) = (Vec::new(), Header::default(), true);
    for (untrimmed, span) in lines {
        let line = untrimmed.trim();
        only_comments &= line.is_empty() || line.starts_with('#');
        let found = OPTION_LINE.captures(line).and_then(|found| Some(found.get(1)?.as_str()));
        if let Some((prefix, syntax)) = found.and_then(|prefix| Some((prefix, meant_syntax(prefix)?))) {
            let mut locator = Locator::new(text, span);
            let prefix = locator.word(prefix.to_owned());
            let words = split(&line[prefix.text.len()..]).into_iter().map(|word| locator.word(word)).collect();
            let is_read = only_comments && untrimmed.starts_with(syntax.words().directive);
            open.lines.push(OptionLine { syntax, prefix, words, is_late: open.has_commands, is_read });
        } else if line.starts_with("#!") && line.contains('/') || line.contains("<<") && !line.starts_with('#') {
            // A here-document may hold a script of its own.
            open.has_commands |= !line.starts_with('#');
            let next = Header { has_shebang: line.starts_with('#'), ..Header::default() };
            headers.push(std::mem::replace(&mut open, next));
        } else if line.contains("...") || line.contains('…') || line.starts_with(['<', '[', '{']) {
            open.has_gap |= !open.has_commands;
        } else if !line.is_empty() && !line.starts_with('#') {
            open.has_commands |= open.has_shebang || !open.lines.is_empty();
        }
    }
    headers.push(open);
    headers.retain(|header| !header.lines.is_empty());
    headers
}

/// The syntax whose prefix `written` is, or is a slip for.
fn meant_syntax(written: &str) -> Option<&'static dyn Syntax> {
    let upper = written.to_uppercase();
    SYNTAXES.into_iter().find(|syntax| syntax.resembles_directive(&upper))
}

/// Schedulers take quotes as a shell does, and any other `#` for the start of a comment.
fn split(options: &str) -> Vec<String> {
    let options = as_one_word(options);
    let is_comment = |at: &usize| options[..*at].matches(['"', '\'']).count().is_multiple_of(2);
    let options = &options[..options.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(options.len())];
    shlex::split(options).unwrap_or_else(|| options.split_whitespace().map(String::from).collect())
}

/// A script as a scheduler reads it.
pub struct Script {
    /// Only the lines that count.
    pub(super) lines: Vec<OptionLine>,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let spans = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((line, *end - line.len()..*end))
        });
        let lines = headers(text, spans).into_iter().flat_map(|header| header.lines);
        Self { lines: lines.filter(|line| line.is_read).collect() }
    }

    /// That of the first scheduler which it has options for.
    pub fn syntax(&self) -> Option<&'static dyn Syntax> {
        SYNTAXES.into_iter().find(|syntax| self.lines.iter().any(|line| line.is_for(*syntax) && !line.words.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::Script;

    #[test]
    fn a_scheduler_reads_only_unindented_lines_before_the_first_command() {
        let text = "#!/bin/bash\n#SBATCH -N2 # two\n\n #SBATCH -N3\n#sbatch -N4\n#SBATCH -J 'a b'\ndate\n#SBATCH -N5\n";
        let script = Script::parse(text);
        let words: Vec<&str> =
            script.lines.iter().flat_map(|line| &line.words).map(|word| &text[word.span.clone()]).collect();
        assert_eq!(words, ["-N2", "-J", "a b"]);
    }

    #[test]
    fn a_script_is_for_the_scheduler_that_it_has_options_for() {
        let submit = |text| Script::parse(text).syntax().map(|syntax| syntax.words().submit);
        assert_eq!(submit("#PBS -q a\n#SBATCH -p a\n"), Some("sbatch"));
        assert_eq!(submit("#PBS -q a\ncat <<END\n#SBATCH -p a\nEND\n"), Some("qsub"));
        assert_eq!(submit("#!/bin/sh\necho '#PBS -q a'\n"), None);
    }
}
