//! Text cut into search terms. `search-index.js` in the theme cuts queries in the same way.
//!
//! Every run of letters and digits is a term. So is a compound that readers search for whole: an option (`--gres`),
//! or words joined by punctuation (`cuda/13.0`, `slurm_job_id`).

/// Longer terms are checksums and the like, and are found by their start.
const LONGEST_TERM: usize = 40;
const JOINERS: &[u8] = b"-_./+";

/// Calls `found` with each term of `text`, which is in lower case.
pub fn each_term<'a>(text: &'a str, mut found: impl FnMut(&'a str)) {
    let bytes = text.as_bytes();
    let mut found = |term: &'a str| found(&term[..term.floor_char_boundary(LONGEST_TERM)]);
    let mut at = 0;
    while at < bytes.len() {
        let mut end = word_end(text, at);
        if end == at {
            at = text.ceil_char_boundary(at + 1);
            continue;
        }
        found(&text[at..end]);
        let dashes = bytes[..at].iter().rev().take(2).take_while(|&&byte| byte == b'-').count();
        let mut is_compound = dashes > 0;
        while bytes.get(end).is_some_and(|byte| JOINERS.contains(byte)) {
            let next = word_end(text, end + 1);
            if next == end + 1 {
                break;
            }
            found(&text[end + 1..next]);
            (end, is_compound) = (next, true);
        }
        if is_compound {
            found(&text[at - dashes..end]);
        }
        at = end;
    }
}

/// Chinese and Japanese put no space between words, so each of their characters is a term.
fn stands_alone(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}')
}

fn word_end(text: &str, start: usize) -> usize {
    let end = start + text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    if text.as_bytes().get(end).is_none_or(u8::is_ascii) {
        return end;
    }
    match text[end..].chars().next() {
        Some(first) if end == start && stands_alone(first) => end + first.len_utf8(),
        _ => text[end..]
            .find(|next: char| !next.is_alphanumeric() || stands_alone(next))
            .map_or(text.len(), |at| end + at),
    }
}

#[cfg(test)]
mod tests {
    use super::each_term;

    #[test]
    fn options_and_versions_are_terms_and_so_are_their_parts() {
        let mut terms = Vec::new();
        each_term("use --gres=gpu:1, cuda/13.0. zürich—ok 計算", |term| terms.push(term));
        assert_eq!(terms.join(" "), "use gres --gres gpu 1 cuda 13 0 cuda/13.0 zürich ok 計 算");
    }
}
