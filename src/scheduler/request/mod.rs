//! What a batch script or a scheduler command asks for, option by option.

mod reading;
mod script;
mod syntax;
mod trial;
mod word;

use crate::names::last_part;
pub use reading::{Misreading, misreadings};
pub use script::{Header, OptionLine, Script, headers};
pub use syntax::{SYNTAXES, Syntax, is_fence_label, is_option_line};
pub use trial::{of_command as trial_of_command, of_lines as trial_of_lines};
pub use word::{Origin, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Nothing else adds to these options.
    Whole,
    /// A script, or lines that the page leaves out, may add to them.
    Part,
    /// An `srun` within a job, which asks the scheduler for nothing new.
    JobStep,
}

pub struct Request<'a> {
    pub syntax: &'static dyn Syntax,
    /// The command that takes these options.
    pub program: &'static str,
    pub extent: Extent,
    /// The options are on `#SBATCH` or `#PBS` lines.
    pub in_script: bool,
    pub may_fail: bool,
    pub options: Vec<Given<'a>>,
    pub first: &'a Word,
}

/// One option, as the page gives it.
#[derive(Debug)]
pub struct Given<'a> {
    pub word: &'a Word,
    pub name: Name,
    pub value: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// Slurm's long name, or PBS's letter.
    Known(&'static str),
    /// Surely wrong, with what to do about it.
    Wrong(String),
    /// Surely wrong, and surely meant as this other option.
    Slip { help: String, meant: String },
    /// A plugin of the site's may add it.
    Foreign,
}

impl Given<'_> {
    /// Without its value.
    pub fn written(&self) -> &str {
        self.word.text.split('=').next().unwrap_or_default()
    }
}

impl<'a> Request<'a> {
    /// The last one counts.
    pub fn given(&self, name: &str) -> Option<&Given<'a>> {
        self.options.iter().rfind(|given| matches!(given.name, Name::Known(known) if known == name))
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.given(name)?.value
    }

    /// One for each scheduler, and for each component of a heterogeneous job. Late lines make one of their own.
    pub fn of_header(header: &'a Header) -> Vec<Self> {
        let is_whole = header.has_shebang && !header.has_gap;
        let mut requests = Vec::new();
        for syntax in SYNTAXES {
            for (index, lines) in components(syntax, &header.lines).into_iter().enumerate() {
                let (late, early): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.is_late);
                let has_gap =
                    early.iter().any(|line| line.words.first().is_some_and(|word| !word.text.starts_with('-')));
                let extent = if is_whole && index == 0 && !has_gap { Extent::Whole } else { Extent::Part };
                requests.extend(Self::of_lines(syntax, &early, extent));
                requests.extend(Self::of_lines(syntax, &late, Extent::Part));
            }
        }
        requests
    }

    /// What a script asks in one syntax: one request, or one for each component of a heterogeneous job.
    pub fn of_script(script: &'a Script, syntax: &'static dyn Syntax) -> Vec<Self> {
        let components = components(syntax, &script.lines);
        components.iter().filter_map(|lines| Self::of_lines(syntax, lines, Extent::Whole)).collect()
    }

    fn of_lines(syntax: &'static dyn Syntax, lines: &[&'a OptionLine], extent: Extent) -> Option<Self> {
        let (program, first) = (syntax.words().submit, &lines.first()?.prefix);
        let options = lines.iter().flat_map(|line| syntax.options(program, &line.words, true)).collect();
        Some(Self { syntax, program, extent, in_script: true, may_fail: false, options, first })
    }

    /// `None` for a command that asks for no job, or has no options.
    pub fn of_command(words: &'a [Word], in_job: bool) -> Option<Self> {
        let (first, arguments) = words.split_first()?;
        let (syntax, program) = SYNTAXES.into_iter().find_map(|syntax| {
            Some((syntax, *syntax.words().job_commands.iter().find(|name| **name == last_part(&first.text))?))
        })?;
        let options = syntax.options(program, arguments, false);
        let request = Self { syntax, program, extent: Extent::Part, in_script: false, may_fail: false, options, first };
        let only_prints = ["help", "usage", "version"].into_iter().any(|name| request.given(name).is_some());
        (!request.options.is_empty() && !only_prints)
            .then(|| Self { extent: syntax.extent(&request, in_job), ..request })
    }
}

/// The words of a command that asks for a job, from the first that is no option and no value of one.
pub fn operands<'a>(words: &'a [Word], request: Option<&Request>) -> &'a [Word] {
    let options = request.map_or(&[][..], |request| &request.options);
    let is_taken = |word: &Word| {
        let is_value = |value: &str| std::ptr::eq(value, word.text.as_str());
        options.iter().any(|given| std::ptr::eq(given.word, word) || given.value.is_some_and(is_value))
    };
    &words[words.iter().rposition(is_taken).map_or(1, |last| last + 1)..]
}

/// The lines for one scheduler, split into the components of a heterogeneous job.
fn components<'a>(syntax: &dyn Syntax, lines: &'a [OptionLine]) -> Vec<Vec<&'a OptionLine>> {
    let own: Vec<&OptionLine> = lines.iter().filter(|line| line.is_for(syntax)).collect();
    let separates = |line: &&OptionLine| line.words.first().is_some_and(|word| syntax.starts_component(&word.text));
    own.split(separates).map(<[_]>::to_vec).collect()
}
