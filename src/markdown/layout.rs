//! How a block of reStructuredText, MyST or MDX stands in its page. Writing into the page needs this.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// It stands between two runs of backticks or tildes.
    Fenced,
    /// It is the content of `code-block` or a similar directive.
    Directive,
    /// It follows a paragraph that ends in `::`.
    Literal,
    /// It starts with `>>>` and ends at a blank line.
    Doctest,
    /// It is the text of another file.
    File,
}

/// The place where a directive for a block must be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    pub offset: usize,
    /// What a new line must start with there.
    pub prefix: String,
    /// True if that part of the page is reStructuredText. A MyST page can have such parts.
    pub is_rst: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub syntax: Syntax,
    /// True if the block is written in reStructuredText.
    pub is_rst: bool,
    pub spot: Spot,
    /// What a new line beside the block, and outside it, must start with.
    pub margin: String,
    /// Where content goes if the block has none.
    pub content_start: usize,
    /// False if the block loses the indentation that all its lines share.
    pub keeps_indentation: bool,
    /// False if the block is an excerpt of a file, so that changing its lines would change the excerpt.
    pub is_writable: bool,
    /// False if the same holds for lines that are added beside the block.
    pub may_grow: bool,
    /// Why the block cannot be a step, and what to do about it.
    pub refusal: Option<&'static str>,
}

impl Layout {
    pub fn new(syntax: Syntax, spot: Spot, margin: String) -> Self {
        Self {
            syntax,
            is_rst: false,
            spot,
            margin,
            content_start: 0,
            keeps_indentation: false,
            is_writable: true,
            may_grow: true,
            refusal: None,
        }
    }

    /// True if the block's lines stand in reStructuredText, where only their indentation sets them apart.
    pub fn shows_own_rst(&self) -> bool {
        self.is_rst && self.syntax != Syntax::File
    }

    /// True if runs of signs open and close the block's own lines.
    pub fn is_fenced(&self) -> bool {
        !self.is_rst && self.syntax != Syntax::File
    }
}
