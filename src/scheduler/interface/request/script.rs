//! The only parser of job scripts. It reads a whole script or a code block of a page. A code block may hold a part of a
//! script, or several scripts.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Extent, Origin, Request, Syntax, Word};
use crate::bash::HereDocument;
use crate::placeholder::masked;

/// A line such as `#SBATCH --time=10`.
pub struct OptionLine {
    /// The syntax of the scheduler that the line is meant for.
    pub syntax: &'static dyn Syntax,
    /// The prefix, such as `#SBATCH`, with its `#` and exactly as it is spelt.
    pub prefix: Word,
    pub words: Vec<Word>,
    /// True if a command comes between the start of the script and this line.
    pub is_late: bool,
    /// True if the scheduler would read this line when the whole text is submitted unchanged.
    pub is_read: bool,
    /// The white space before the line, if it makes the scheduler treat the line as a comment.
    pub indent: Option<Range<usize>>,
    /// A quote that the line does not close.
    pub open_quote: Option<Range<usize>>,
}

impl OptionLine {
    /// True if the line is for this scheduler and its prefix is spelt correctly.
    pub fn is_for(&self, syntax: &dyn Syntax) -> bool {
        self.prefix.text == syntax.words().directive
    }
}

/// The option lines of one job script.
#[derive(Default)]
pub struct Header {
    /// This is never empty.
    pub lines: Vec<OptionLine>,
    pub has_shebang: bool,
    pub has_commands: bool,
    /// True if a line such as `...` shows that the page leaves something out.
    pub has_gap: bool,
    /// The script is in a here-document whose variables the shell fills in.
    pub is_expanded: bool,
}

/// Finds the job scripts in `lines`, for the schedulers in `syntaxes`. Each line comes with its span in `text`. The
/// spans of the returned words refer to `text` too.
pub fn headers_for<'a>(
    syntaxes: &[&'static dyn Syntax],
    text: &str,
    lines: impl IntoIterator<Item = (&'a str, Range<usize>)>,
) -> Vec<Header> {
    let lines: Vec<(&str, Range<usize>)> = lines.into_iter().collect();
    let indent_of = |line: &str| line.len() - line.trim_ascii_start().len();
    // Indentation that all lines of the code block share is layout, and not part of the script.
    let margin = lines.iter().filter(|(line, _)| !line.trim().is_empty()).map(|(line, _)| indent_of(line)).min();
    let (mut headers, mut open, mut only_comments) = (Vec::new(), Header::default(), true);
    let mut document = None::<HereDocument>;
    for (untrimmed, span) in lines {
        let line = untrimmed.trim();
        only_comments &= line.is_empty() || line.starts_with('#');
        let mut next = None;
        if let Some((prefix, syntax)) = prefix_of(syntaxes, line) {
            let (origin, start) = (Origin::of(text, untrimmed, span), untrimmed.len() - untrimmed.trim_start().len());
            let (words, open_quote) = split(untrimmed, start + prefix.len(), &origin);
            let tabs = untrimmed.len() - untrimmed.trim_start_matches('\t').len();
            let stripped = if document.as_ref().is_some_and(|document| document.strips_tabs) { tabs } else { 0 };
            let indent = stripped.max(margin.unwrap_or_default())..start;
            let is_first_column = start == 0 || syntax.reads_indented_lines();
            open.lines.push(OptionLine {
                syntax,
                prefix: Word { text: prefix.to_owned(), span: origin.span(start..start + prefix.len()) },
                words,
                is_late: open.has_commands,
                is_read: only_comments && is_first_column && prefix == syntax.words().directive,
                indent: (!indent.is_empty() && !is_first_column).then(|| origin.span(indent)),
                open_quote,
            });
        } else if is_meant_as_shebang(line) {
            next = Some(true);
        } else if document.take_if(|document| document.end == line).is_some() {
            next = Some(false);
        } else if let Some(opened) = HereDocument::opened_by(line) {
            // A here-document may hold a script of its own.
            (open.has_commands, next) = (true, Some(false));
            document.get_or_insert(opened);
        } else if is_gap(line) {
            open.has_gap |= !open.has_commands;
        } else if !line.is_empty() && !line.starts_with('#') {
            open.has_commands |= open.has_shebang || !open.lines.is_empty();
        }
        if let Some(has_shebang) = next {
            let is_expanded = document.as_ref().is_some_and(|document| document.is_expanded);
            headers.push(std::mem::replace(&mut open, Header { has_shebang, is_expanded, ..Header::default() }));
        }
    }
    headers.push(open);
    headers.retain(|header| !header.lines.is_empty());
    headers
}

/// True for a line such as `...` or `<your options>`, which stands for lines that are left out.
fn is_gap(line: &str) -> bool {
    let is_test = line.starts_with("[ ") || line.starts_with("[[ ");
    !is_test && (line.contains("...") || line.contains('…') || line.starts_with(['<', '[', '{']))
}

fn is_meant_as_shebang(line: &str) -> bool {
    (line.starts_with("#!") || line.starts_with("!#")) && line[2..].trim_start().starts_with('/')
        || line.starts_with("!/")
}

/// If `line` is an option line, returns its prefix as it is spelt, and the scheduler that it is meant for.
fn prefix_of<'a>(syntaxes: &[&'static dyn Syntax], line: &'a str) -> Option<(&'a str, &'static dyn Syntax)> {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:(#[A-Za-z]{3,8}):?(?:\s+|[-–—])|((?:#[ \t]+|[$!])?[A-Z]{3,6})\s+-)").unwrap()
    });
    let may_be_one = line.starts_with(|c: char| "#$!".contains(c) || c.is_ascii_uppercase());
    let found = PREFIX.captures(Some(line).filter(|_| may_be_one)?)?;
    let written = found.get(1).or(found.get(2))?.as_str();
    let meant = format!("#{}", written.trim_start_matches(['#', ' ', '\t', '$', '!']).to_uppercase());
    let is_meant = |syntax: &&dyn Syntax| {
        if found.get(1).is_some() { syntax.resembles_directive(&meant) } else { syntax.words().directive == meant }
    };
    Some((written, syntaxes.iter().copied().find(is_meant)?))
}

/// Splits `line` into words, from the byte `from`. Also returns the place of a quote that is not closed. Schedulers
/// treat quotes and backslashes as a shell does. Any `#` that is not quoted or escaped starts a comment.
fn split(line: &str, from: usize, origin: &Origin) -> (Vec<Word>, Option<Range<usize>>) {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<(usize, String)>, None::<(usize, char)>);
    let line = masked(line.trim_ascii_end());
    let mut characters = line.char_indices().skip_while(|(at, _)| *at < from).chain([(line.len(), '\n')]).peekable();
    while let Some((at, c)) = characters.next() {
        if c == '\n' || quote.is_none() && " \t#".contains(c) {
            words.extend(word.take().map(|(start, text)| Word { text, span: origin.span(start..at) }));
            if c == '#' {
                break;
            }
            continue;
        }
        let text = &mut word.get_or_insert((at, String::new())).1;
        match c {
            '\\' => text.push(characters.next_if(|(_, next)| *next != '\n').map_or(c, |(_, next)| next)),
            '"' | '\'' if quote.is_none() => quote = Some((at, c)),
            _ if quote.is_some_and(|(_, open)| open == c) => quote = None,
            _ => text.push(c),
        }
    }
    (words, quote.map(|(at, _)| origin.span(at..at + 1)))
}

/// A script as a scheduler reads it.
pub struct Script {
    /// Only the option lines that the scheduler would read.
    pub(in crate::scheduler) lines: Vec<OptionLine>,
}

impl Script {
    /// Option lines for any scheduler that is not in `syntaxes` count as comments.
    pub fn parse_for(syntaxes: &[&'static dyn Syntax], text: &str) -> Self {
        let spans = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((line, *end - line.len()..*end))
        });
        let lines = headers_for(syntaxes, text, spans).into_iter().flat_map(|header| header.lines);
        Self { lines: lines.filter(|line| line.is_read).collect() }
    }
}

/// The lines for one scheduler, split into the components of a heterogeneous job.
pub fn components<'a>(syntax: &dyn Syntax, lines: &'a [OptionLine]) -> Vec<Vec<&'a OptionLine>> {
    let own: Vec<&OptionLine> = lines.iter().filter(|line| line.is_for(syntax)).collect();
    let separates = |line: &&OptionLine| line.words.first().is_some_and(|word| syntax.starts_component(&word.text));
    own.split(separates).map(<[_]>::to_vec).collect()
}

impl<'a> Request<'a> {
    /// Returns what a script asks of one scheduler. A heterogeneous job gives one request for each component.
    pub fn of_script(script: &'a Script, syntax: &'static dyn Syntax) -> Vec<Self> {
        let components = components(syntax, &script.lines);
        components.iter().filter_map(|lines| Self::of_lines(syntax, lines, Extent::Whole)).collect()
    }

    pub fn of_lines(syntax: &'static dyn Syntax, lines: &[&'a OptionLine], extent: Extent) -> Option<Self> {
        let (program, first) = (syntax.words().submit, &lines.first()?.prefix);
        let options = lines.iter().flat_map(|line| syntax.options(program, &line.words, true)).collect();
        Some(Self { syntax, program, extent, in_script: true, may_fail: false, options, first })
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
        assert_eq!(words, ["-N2", "-J", "'a b'"]);
    }

    #[test]
    fn a_script_is_for_the_scheduler_that_it_has_options_for() {
        let submit = |text| Script::parse(text).syntax().map(|syntax| syntax.words().submit);
        assert_eq!(submit("#PBS -q a\n#SBATCH -p a\n"), Some("sbatch"));
        assert_eq!(submit("#PBS -q a\ncat <<END\n#SBATCH -p a\nEND\n"), Some("qsub"));
        assert_eq!(submit("#!/bin/sh\necho '#PBS -q a'\n"), None);
    }
}
