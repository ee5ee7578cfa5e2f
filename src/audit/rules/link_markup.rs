//! Links whose mark-up is wrong, so that a reader sees the signs and cannot click.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::links::Text;
use crate::audit::page::Page;
use crate::diagnostic::Diagnostic;
use crate::page::{Format, MOST_WARNINGS};

/// In a pattern, these names stand for what can only be a link's words, its target, or a full URL.
const PARTS: [(&str, &str); 3] = [
    ("WORDS", r"(?<words>[^()\[\]\r\n]+(?:\r?\n[^()\[\]\r\n]+)?)"),
    (
        "TARGET",
        r"(?<to>(?:https?://|mailto:|\.\.?/|#[a-z])[^\s()\[\]]+|[^\s()\[\]]+\.(?:md|html|pdf)(?:#[^\s()\[\]]*)?)",
    ),
    ("URL", r"(?<to>(?:https?://|mailto:)[^\s<>`()]+)"),
];

struct WrongForm {
    formats: &'static [Format],
    /// What is wrong is the group `all`. The rest of the pattern is what must stand around it.
    pattern: &'static str,
    message: &'static str,
    /// With `$name` for each group.
    mended: &'static str,
}

const MARKDOWN: &[Format] = &[Format::Markdown, Format::Myst, Format::Mdx];
const RST: &[Format] = &[Format::Rst];
const SPHINX: &[Format] = &[Format::Rst, Format::Myst];
const BACK_TO_FRONT: &str = "this link is written back to front";

const WRONG_FORMS: [WrongForm; 14] = [
    WrongForm {
        formats: MARKDOWN,
        pattern: r"(?:^|[^\]\\])(?<all>\(WORDS\)\[TARGET\])(?:$|[^(\[])",
        message: BACK_TO_FRONT,
        mended: "[$words]($to)",
    },
    WrongForm {
        formats: MARKDOWN,
        pattern: r"(?:^|[^\]\\])(?<all>\(URL\)\[(?<words>[^\^()\[\]\r\n][^()\[\]\r\n]+)\])(?:$|[^(\[])",
        message: BACK_TO_FRONT,
        mended: "[$words]($to)",
    },
    WrongForm {
        formats: MARKDOWN,
        pattern: r"(?:^|[^\]\\])(?<all>\[URL\]\((?<words>[A-Za-z]+(?: [A-Za-z]+)+)\))",
        message: BACK_TO_FRONT,
        mended: "[$words]($to)",
    },
    WrongForm {
        formats: MARKDOWN,
        pattern: r"(?:^|[^\]\\])(?<all>\[WORDS\](?: +| *\r?\n *)\(TARGET\))",
        message: "a space parts this link's words from its target",
        mended: "[$words]($to)",
    },
    WrongForm {
        formats: MARKDOWN,
        pattern: r"(?:^|[^\]\\])(?<all>\[WORDS\]\[URL\])",
        message: "this link's target stands in square brackets",
        mended: "[$words]($to)",
    },
    WrongForm {
        formats: MARKDOWN,
        pattern: r"(?:^|[^\]\\])(?<all>\[WORDS\]\(\(TARGET\)\))",
        message: "this link's target stands in two pairs of brackets",
        mended: "[$words]($to)",
    },
    WrongForm {
        formats: MARKDOWN,
        pattern: r"(?:^|[^\]\\])(?<all>\[WORDS\]\(TARGET)(?:\s*$|[ \t]*\r?\n\s*\n|\s+[A-Za-z]+[^()\r\n]*[\r\n][^()\r\n]*(?:$|[\r\n]))",
        message: "this link has no closing bracket",
        mended: "",
    },
    WrongForm {
        formats: RST,
        pattern: r"(?:^|\s)(?<all>\[WORDS\]\(URL\))",
        message: "this link is in Markdown, and the page is in reStructuredText",
        mended: "`$words <$to>`__",
    },
    WrongForm {
        formats: RST,
        pattern: r"(?:^|[\s(])`(?:[^`\s][^`]*\s)?<URL(?<all>>(?:_+`|` _+|`))(?:$|[^_`])",
        message: "this link does not end with `_`, so it is no link",
        mended: ">`__",
    },
    WrongForm {
        formats: RST,
        pattern: r"(?:^|[\s(])`[^`<]*[^`<\s](?<all><)URL>`_",
        message: "this link has no space before its `<`",
        mended: " <",
    },
    WrongForm {
        formats: RST,
        pattern: r"(?:^|[\s(]):(?:ref|doc):`[^`]+(?<all>`_+)",
        message: "this role ends with `_`, so it is no link",
        mended: "`",
    },
    WrongForm {
        formats: SPHINX,
        pattern: r"(?:^|[\s(])(?<all>(?<role>:(?:ref|doc):|\{(?:ref|doc)\}) +)[`\x01]",
        message: "a space parts this role from its target",
        mended: "$role",
    },
    WrongForm {
        formats: RST,
        pattern: r"(?:^|[\s(])(?<all>(?:(?<role>ref|doc):|:(?<name>ref|doc)))`",
        message: "this role lacks a colon",
        mended: ":$role$name:",
    },
    WrongForm {
        formats: &[Format::Markdown, Format::Myst, Format::Mdx, Format::Rst],
        pattern: r#"(?:\]\(|<|href=")(?<all>(?:https?://)+(?<own>https?)://|(?<scheme>https?)(?::/|//|:///+))[a-z]"#,
        message: "the start of this link's URL is garbled",
        mended: "$own$scheme://",
    },
];

pub fn wrong_forms(page: &Page, text: &Text) -> Vec<Finding> {
    static PATTERNS: LazyLock<[Regex; WRONG_FORMS.len()]> = LazyLock::new(|| {
        let whole =
            |form: WrongForm| PARTS.iter().fold(form.pattern.to_owned(), |all, (name, part)| all.replace(name, part));
        WRONG_FORMS.map(|form| Regex::new(&whole(form)).unwrap())
    });
    let mut found = Vec::new();
    for (form, pattern) in WRONG_FORMS.iter().zip(&*PATTERNS).filter(|(form, _)| form.formats.contains(&page.format)) {
        found.extend(
            pattern.captures_iter(text).filter_map(|groups| finding(page, text, form, &groups)).take(MOST_WARNINGS),
        );
    }
    found
}

fn finding(page: &Page, text: &Text, form: &WrongForm, groups: &Captures) -> Option<Finding> {
    let span = groups.name("all")?.range();
    let is_defined = |words: regex::Match| text.contains(&format!("[{}]:", words.as_str()));
    if !text.is_prose(span.start) || groups.name("words").is_some_and(is_defined) {
        return None;
    }
    // The groups come from the page itself, because their inline code is blanked out in `text`.
    let mut pieces = form.mended.split('$');
    let mut mended = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(piece.len()));
        mended.extend([groups.name(name).map_or("", |group| &page.source.text[group.range()]), rest]);
    }
    let error = Diagnostic::error(form.message);
    if mended.is_empty() {
        return Some(page.finding(Code::LinkMarkup, &span, error.help("write `)` after the target")));
    }
    let shown = Vec::from_iter(mended.split_whitespace()).join(" ");
    let help = if mended.starts_with(' ') { "add one".to_owned() } else { format!("write {shown}") };
    Some(page.finding(Code::LinkMarkup, &span, error.help(help)).fixed_by(span, mended))
}
