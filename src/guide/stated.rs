//! Reads the directives `table` and `fact`, whose steps have no code block.

use std::path::Path;

use super::directive::{Directive, Kind};
use super::{Action, Form, Picture, Step, Target, transcript};
use crate::diagnostic::Result;
use crate::facts::{Choice, Topic};
use crate::page::{Below, Fence, FenceLine, Source};

/// The step's action, and the block that holds its command if it has one.
pub fn action(source: &Source, directive: &Directive) -> Result<(Action, Fence)> {
    let start = directive.span.start;
    let mut fence =
        Fence { open: start..start, language: "bash".to_owned(), ..Fence::indented(&source.text, start, "") };
    let error = |word: &str, message: String| directive.error(source, word, message);
    let subject = directive.subject.as_deref().unwrap_or_default();
    if directive.kind == Kind::Table {
        let unknown = || error(subject, format!("there is no table of `{subject}`")).suggest(subject, Topic::names());
        let mut choice = Choice::new(Topic::named(subject).ok_or_else(unknown)?);
        for (name, value) in &directive.options {
            choice.set(name, value.as_deref()).map_err(|message| error(name, message))?;
        }
        return Ok((Action::Table(choice), fence));
    }
    let action = match (directive.value("from"), directive.value("command").filter(|text| !text.trim().is_empty())) {
        (Some(path), None) => Action::Fact(path.parse().map_err(|message| error("from", message))?),
        (None, Some(command)) => {
            let line = |text: &str| FenceLine { text: text.to_owned(), span: directive.span.clone(), included: false };
            fence.lines = command.lines().map(line).collect();
            let commands = transcript::commands(&Vec::from_iter(command.lines()));
            Action::Commands(commands.map_err(|(_, cause)| cause.at(source.place(directive.span.clone())))?)
        }
        _ => {
            let help = "write `from=partitions/debug/time-limit`, or `command=\"cat FILE\"`";
            return Err(error("", "a `fact` needs either `from=` or `command=`".to_owned()).help(help));
        }
    };
    Ok((action, fence))
}

/// Fails if an earlier step writes the same place.
pub fn target(root: &Path, source: &Source, directive: &Directive, below: Below, earlier: &[Step]) -> Result<Target> {
    if below.breaks_table(source) {
        let error = directive.error(source, "", "MkDocs would show the table below this directive as plain text");
        return Err(error.help("put a blank line between the two; an indented comment starts a paragraph"));
    }
    let target = match directive.kind {
        Kind::Fact => Target::words(source, directive, below)?,
        Kind::Output if directive.value("image").or(directive.value("alt")).is_some() => {
            let form = Form::Picture(Picture::read(root, source, directive, &below)?);
            Target { directive: directive.span.clone(), below, form }
        }
        _ => Target::table(directive, below),
    };
    let mut pictures = earlier.iter().flat_map(|step| &step.targets).filter_map(Target::picture);
    if let Some(file) = target.picture().and_then(|picture| picture.file.as_ref())
        && pictures.any(|other| other.file.as_ref() == Some(file))
    {
        let help = "remove the picture below this one, and `--update` gives it a file of its own";
        return Err(directive.error(source, "", format!("another directive writes {file}")).help(help));
    }
    let overlaps = |other: &Target| match (&target.form, &other.form) {
        (Form::Words(_, one), Form::Words(_, other)) => {
            one.text == other.text && one.bytes.start < other.bytes.end && other.bytes.start < one.bytes.end
        }
        _ => true,
    };
    let same_place = earlier.iter().rev().flat_map(|step| &step.targets);
    if same_place.take_while(|other| other.start().is_some() && other.start() == target.start()).any(overlaps) {
        let help = "remove one of them, or put a `fact` into the cell that it is about";
        return Err(directive.error(source, "", "another directive writes the same text").help(help));
    }
    Ok(target)
}
