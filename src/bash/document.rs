//! Reads and writes here-documents.

/// What a `<<` announces.
#[derive(Clone, Copy)]
pub struct HereDocument<'a> {
    pub end: &'a str,
    /// True if the shell fills in its variables.
    pub is_expanded: bool,
    pub strips_tabs: bool,
}

impl<'a> HereDocument<'a> {
    /// The one that `text` starts with. This is for fragments of a page, which [`super::Line`] may be unable to scan.
    pub fn at(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix("<<")?;
        let word = rest.trim_start_matches(['-', ' ', '\t']).split(|c| " \t\r\n<>|&;)".contains(c)).next()?;
        let end = word.trim_matches(['\'', '"', '\\']);
        let is_name = end.starts_with(|c: char| c.is_alphabetic() || "_!".contains(c));
        is_name.then(|| Self { end, is_expanded: end == word, strips_tabs: rest.starts_with('-') })
    }

    pub fn opened_by(line: &'a str) -> Option<Self> {
        Self::at(&line[line.find("<<").filter(|_| !line.starts_with('#'))?..])
    }
}

/// `command` with `text` as its input, in a here-document that no line of `text` can end.
pub fn fed(command: &str, text: &str) -> String {
    let mut end = "END".to_owned();
    while text.lines().any(|line| line == end) {
        end.push('_');
    }
    format!("{command} <<'{end}'\n{text}{end}\n")
}
