//! The placeholders that a guide offers its reader to fill.

use super::view::PageView;
use crate::bash::Line;

impl PageView<'_> {
    /// Those that the steps fill, and those that they would need filled.
    pub fn placeholders(&self) -> Vec<String> {
        let mut names = Vec::new();
        for step in &self.guide.steps {
            names.extend(step.options.fills.iter().map(|(name, _)| name.clone()));
            let for_the_shell = step.commands().iter().filter(|command| command.prompt.of_program().is_none());
            for text in for_the_shell.map(|command| &command.text).filter(|text| text.contains('<')) {
                names.extend(Line::scan(text).placeholders.into_iter().map(|span| text[span].to_owned()));
            }
        }
        let steps = self.runs().flat_map(|run| &run.record.steps);
        names.extend(steps.filter_map(|step| step.evidence.as_ref()).flat_map(|evidence| evidence.filled.clone()));
        names
    }
}
