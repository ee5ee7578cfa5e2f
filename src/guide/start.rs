//! The step that gives a page the files of its `[[start]]` setting. It runs at the start of each part.

use super::{Action, Options, Step, expanding, transcript};
use crate::bash::without_comments;
use crate::config::{Config, Start, page_patterns};
use crate::diagnostic::Result;
use crate::page::Fence;

#[derive(Clone, Debug)]
pub struct Beginning {
    pub setting: Start,
    pub step: Step,
}

/// The first setting that names the page counts.
pub fn start_of<'a>(config: &'a Config, page: &str) -> Result<Option<&'a Start>> {
    for start in &config.settings.start {
        if page_patterns(config, &start.pages)?.is_match(page) {
            return Ok(Some(start));
        }
    }
    Ok(None)
}

impl Beginning {
    /// With `after=`, the copy may be there already.
    pub(super) fn of(setting: &Start) -> Result<Self> {
        let (from, copy) = (expanding(&setting.copy), expanding(&format!("~/{}", setting.name())));
        let mut options = Options { quiet: true, ..Options::default() };
        let mut text = match () {
            () if setting.is_repository() => format!("[ -d {copy} ] || git clone --quiet --depth 1 -- {from} {copy}\n"),
            () if setting.is_in_project() => {
                options.copy.push(setting.copy.clone());
                String::new()
            }
            () => format!(
                "[ -d {copy} ] || (from={from} copy={copy}\n{})\n",
                without_comments(include_str!("start.bash"))
            ),
        };
        text += &format!("cd {}\n", expanding(&format!("~/{}", setting.path())));
        let commands = transcript::commands(&Vec::from_iter(text.lines())).map_err(|(_, error)| error)?;
        let step = Step {
            line: 0,
            first_line: 0,
            file: None,
            span: 0..0,
            fence: Fence::indented(&text, 0, &text),
            targets: Vec::new(),
            shown: None,
            output: None,
            action: Action::Commands(commands),
            options,
            hash: String::new(),
        };
        Ok(Self { setting: setting.clone(), step })
    }
}
