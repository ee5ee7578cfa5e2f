//! Turns the option lines of a job script into one request for each component of the job.

use super::{Extent, OptionLine, Request, Script, Syntax};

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
