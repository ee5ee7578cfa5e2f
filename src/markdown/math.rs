//! Tells `$math$` from shell variables and prices.

/// Returns the TeX of the formula that starts at `text[start]`, its length with the delimiters, and whether it stands
/// on a line of its own.
///
/// `is_expected` is true if the project has enabled math. A formula may then touch a word.
pub fn dollars(text: &str, start: usize, is_expected: bool) -> Option<(&str, usize, bool)> {
    let rest = text[start..].strip_prefix('$').filter(|_| !text[..start].ends_with(['\\', '$']))?;
    if let Some(rest) = rest.strip_prefix('$') {
        let tex = &rest[..closing(rest)?];
        // In a sentence, `$$` is more often the shell's process id.
        let before = text[..start].trim_end_matches([' ', '\t', '>']);
        let is_tight = tex.trim() == tex
            && !tex.starts_with([',', '.', ';', ':', ')', '/'])
            && !tex.ends_with(['.', '_', '-', '/']);
        let is_math = is_expected || before.is_empty() || before.ends_with('\n') || is_tight;
        return (is_math && rest[tex.len()..].starts_with("$$") && !tex.trim().is_empty()).then_some((
            tex,
            tex.len() + 4,
            true,
        ));
    }
    let tex = &rest[..closing(rest)?];
    let is_tight = !tex.is_empty() && tex.trim() == tex;
    // The closing `$` may really start a variable, as in `$HOME/$USER`, `$A:${B}` and `$DIR/$(date)`.
    let starts_variable = rest[tex.len() + 1..].starts_with(|c: char| c.is_alphanumeric() || "{(_$@#".contains(c));
    let is_in_word = text[..start].ends_with(char::is_alphanumeric);
    (is_tight && (is_expected || !(starts_variable || is_in_word))).then_some((tex, tex.len() + 2, false))
}

/// Returns the next unescaped `$`, unless a code span starts first.
fn closing(text: &str) -> Option<usize> {
    let mut signs = text.match_indices(['$', '`']).filter(|(index, _)| !text[..*index].ends_with('\\'));
    signs.next().filter(|(_, sign)| *sign == "$").map(|(index, _)| index)
}
