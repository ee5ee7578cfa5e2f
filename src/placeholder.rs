//! Tells a real name from one that the reader is to replace.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// `<project>`, `<you@example.org>` and `{{ version }}`, but not `<in >out`.
static BRACKETED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<[^<>\s(&](?:[^<>\n]*[^<>\s])?>|\{\{[^{}\n]*\}\}").unwrap());

/// A pattern for what stands between the brackets of `<jobid>` and its usual spellings.
pub const JOB_ID: &str = r"(?:(?:your|the|my|slurm|pbs)[-_ ]?)*job[-_ ]?(?:id|number|num|nr)(?:[-_ ]?number)?";

/// True for a placeholder that means the guide's last job.
pub fn is_job_id(word: &str) -> bool {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!(r"(?i)^[<\[]?{JOB_ID}[>\]]?$")).unwrap());
    WHOLE.is_match(word)
}

/// Where `name` is a placeholder in the code `text`. `code.js` in the theme has the same rule.
///
/// It is none within a longer word or a longer variable's name, as an element of XML, or as a header of C.
pub fn places<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> {
    let is_element = name.starts_with('<') && text.contains(&name.replacen('<', "</", 1));
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    // Capitals may follow small letters and digits, as in `projectXXXX`.
    let class = |c: char| [c.is_ascii_lowercase(), c.is_ascii_uppercase(), c.is_ascii_digit()];
    let joins = move |one: Option<char>, other: Option<char>| {
        one.zip(other).is_some_and(|(one, other)| one.is_ascii_alphanumeric() && class(one) == class(other))
    };
    let counts = move |start: &usize| {
        let (before, after) = (&text[..*start], &text[start + name.len()..]);
        let line = before.rsplit('\n').next().unwrap_or_default().trim();
        if name.starts_with('<') {
            let is_header = line.strip_prefix('#').is_some_and(|rest| rest.trim() == "include");
            return !(is_header || is_element && !line.contains('>') || line.is_empty() && text.starts_with("<?xml"));
        }
        let (left, right) = (before.trim_end_matches(is_word), after.trim_start_matches(is_word));
        let is_longer = name.chars().all(is_word) && (left.len() < before.len() || right.len() < after.len());
        let is_variable = left.ends_with('$') || left.ends_with("${") || right.starts_with('=');
        !(joins(before.chars().next_back(), name.chars().next())
            || joins(name.chars().next_back(), after.chars().next())
            || is_longer && is_variable)
    };
    text.match_indices(name).map(|(start, _)| start).filter(counts)
}

/// Fills the placeholders in one pass, so that no value is itself filled. The longest placeholder wins, and then the last.
pub fn filled<'f>(text: &str, fills: impl Iterator<Item = (&'f String, &'f String)>) -> String {
    let found = fills.enumerate().flat_map(|(rank, (name, value))| {
        places(text, name).map(move |start| (start, Reverse((name.len(), rank)), value))
    });
    let (mut filled, mut copied) = (String::new(), 0);
    for (start, Reverse((length, _)), value) in BTreeSet::from_iter(found) {
        if start >= copied {
            filled.extend([&text[copied..start], value]);
            copied = start + length;
        }
    }
    filled + &text[copied..]
}

/// Finds the bracketed placeholders. The word after `<<` is not one: it ends a here-document.
pub fn bracketed(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = text.contains(['<', '{']).then(|| BRACKETED.find_iter(text));
    found.into_iter().flatten().map(|found| found.range()).filter(|span| !text[..span.start].ends_with('<'))
}

/// Makes each bracketed placeholder one plain word of the same length, such as `<xxx>`, so that no offset changes.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for span in bracketed(text) {
        masked.to_mut().replace_range(span.clone(), &format!("<{}>", "x".repeat(span.len() - 2)));
    }
    masked
}

/// True if the word holds no placeholder, variable or substitution.
pub fn is_literal(word: &str) -> bool {
    !word.contains(['<', '>', '$', '`', '{', '}', '…']) && !word.contains("...") && !word.starts_with('~')
}

/// True if the word reads like a placeholder: `my_partition`, `modulename`, `gcc/x.y.z`. A real thing may have such a
/// name too, so ask this only about names that the cluster does not know.
pub fn looks_made_up(word: &str) -> bool {
    static MADE_UP: LazyLock<Regex> = LazyLock::new(|| {
        let nouns = "modules?|modulefile|package|software|application|app|program|tool|partition|queue|qos|feature|\
                     constraint|compiler|library|type|version|name";
        let pattern = format!(
            r"(?ix) (^|[^a-z]) ( your | my[-_] | my(own|env|lib|soft|code|pro[gj]|{nouns})
                               | some[-_]?(thing|{nouns}) | example | path/to | username | x\.[xy] | [0-9]\.x\b | xx+ | yy+ | nnn+ )
                  | (^|[/:]) ({nouns}) ([-_]?(name|version|[0-9a-c]))? ($|[/:])
                  | [-_] (name|version) ($|/) | (^|:)[a-z]$ | xxx | abc(123|def) | ^abc$ | (^|[^a-z])(xyz|foo) | /version
                  | ^(old|new)[-_]?({nouns})?$ | (?-i: [-_][XYN]$ )
                  | ^--(option|flag|parameter|argument|directive|keyword)[0-9]?$"
        );
        Regex::new(&pattern).unwrap()
    });
    MADE_UP.is_match(word)
}

/// As in `PROJECT`, `GPU_TYPE` and `NNg`. Software and hardware have such names too, so this is the weakest sign.
pub fn is_in_capitals(word: &str) -> bool {
    let word = word.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(word);
    word.len() > 1 && word.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::{looks_made_up, masked};

    #[test]
    fn stand_ins_are_told_from_names() {
        for word in
            ["my_env", "your-tool", "modulename", "module1", "gcc/x.y.z", "gcc/version", "PARTITION", "/path/to/a"]
        {
            assert!(looks_made_up(word), "{word}");
        }
        assert!(["new", "oldmodule", "group-X", "--option"].into_iter().all(looks_made_up));
        for word in [
            "newick",
            "gpu-x",
            "mysql/8",
            "python/2.78",
            "gpu-v100",
            "libxml2",
            "apptainer",
            "cuda/7.5",
            "/appl/modulefiles",
        ] {
            assert!(!looks_made_up(word), "{word}");
        }
    }

    #[test]
    fn redirections_are_no_placeholders() {
        assert_eq!(masked("a <in >out <me@a.org> {{ b }} <<E>f"), "a <in >out <xxxxxxxx> <xxxxx> <<E>f");
    }
}
