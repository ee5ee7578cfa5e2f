//! Takes secrets out of text, and turns filled values and this run's paths back into what the page calls them.

use std::sync::Arc;

const HIDDEN: &str = "[secret]";
const SECRET_ENDINGS: [&str; 4] = ["_TOKEN", "_PASSWORD", "_SECRET", "_KEY"];
/// If only a variable's name suggests a secret, its value must be this long. Hiding a shorter one would hide ordinary
/// words.
const SHORTEST_GUESSED_SECRET: usize = 8;
const SHORTEST_TURNED_BACK: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    /// The variables that the project calls secret.
    named: Vec<String>,
    secrets: Vec<String>,
    /// The page's text. A value that the page spells out is not a secret.
    page: Arc<str>,
    /// Values, and what the page calls them.
    aliases: Vec<(String, String)>,
}

fn is_secret_name(name: &str) -> bool {
    let end = |length: usize| name.get(name.len().saturating_sub(length)..).unwrap_or_default();
    SECRET_ENDINGS.iter().any(|ending| end(ending.len()).eq_ignore_ascii_case(ending))
}

impl Redactor {
    /// Matches every name that looks secret, and few others.
    pub const GLOB: &str = "*_[TPSKtpsk][OAEoae][KSCYkscy]*";

    /// Whether a command holds a name that looks secret.
    pub fn is_named_in(command: &str) -> bool {
        command.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(is_secret_name)
    }

    pub fn of_environment(named: &[String], page: &str) -> Self {
        let mut redactor = Self { named: named.to_vec(), page: page.into(), ..Self::default() };
        for (name, value) in std::env::vars_os() {
            redactor.learn(&name.to_string_lossy(), &value.to_string_lossy());
        }
        redactor
    }

    /// Hides a variable's value from now on, if it is a secret.
    pub fn learn(&mut self, name: &str, value: &str) {
        let is_named = self.named.iter().any(|named| named == name);
        if is_named || is_secret_name(name) && value.chars().count() >= SHORTEST_GUESSED_SECRET {
            // Output is cleaned in whole lines, and a terminal drops the spaces at their ends.
            let is_one_line = value.trim().lines().count() == 1;
            for line in value.lines().map(str::trim).filter(|line| is_one_line || line.len() >= SHORTEST_GUESSED_SECRET)
            {
                for form in as_bash_shows(line) {
                    if !form.is_empty() && !self.secrets.contains(&form) {
                        self.secrets.push(form);
                    }
                }
            }
            if !is_one_line && !value.trim().is_empty() {
                self.secrets.push(value.trim().to_owned());
            }
        }
    }

    /// Shows `value` as `alias`, wherever it is a whole word.
    pub fn show_as(&mut self, value: &str, alias: &str) {
        if value.chars().count() >= SHORTEST_TURNED_BACK {
            self.aliases.push((value.to_owned(), alias.to_owned()));
        }
    }

    pub fn add_aliases(&mut self, other: &Self) {
        let new: Vec<_> = other.aliases.iter().filter(|alias| !self.aliases.contains(alias)).cloned().collect();
        self.aliases.extend(new);
    }

    pub fn secrets_only(&self) -> Self {
        Self { aliases: Vec::new(), ..self.clone() }
    }

    /// Finds secret values in `NAME=VALUE`, as `env` and `set -x` print them. This is the only way to learn the
    /// variables of a job or a script.
    fn assigned<'t>(&'t self, text: &'t str) -> impl Iterator<Item = (usize, usize)> + 't {
        memchr::memchr_iter(b'=', text.as_bytes()).filter_map(|equals| {
            let name = text[..equals].rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
            let is_named = self.named.iter().any(|named| named == name);
            let rest =
                (is_named || is_secret_name(name)).then(|| text[equals + 1..].trim_start_matches(['"', '\'']))?;
            let value =
                rest.split(['"', '\'', ' ', '\n']).next().filter(|value| !value.starts_with(['$', '<', '[']))?;
            let start = text.len() - rest.len();
            ((is_named || value.len() >= SHORTEST_GUESSED_SECRET) && !self.page.contains(value))
                .then_some((start, start + value.len()))
        })
    }

    pub fn clean(&self, text: &str) -> String {
        let secrets = self
            .secrets
            .iter()
            .flat_map(|secret| text.match_indices(secret))
            .map(|(start, found)| (start, start + found.len(), HIDDEN));
        let mut spans: Vec<(usize, usize, &str)> = secrets.collect();
        spans.extend(self.assigned(text).map(|(start, end)| (start, end, HIDDEN)));
        for (value, alias) in self.aliases.iter().filter(|(value, _)| value.len() <= text.len()) {
            let words = text.match_indices(value).map(|(start, _)| (start, start + value.len(), alias.as_str()));
            spans.extend(words.filter(|(start, end, _)| is_whole_word(text, *start, *end)));
        }
        // At the same place, the longest match wins. A placeholder that was filled with a secret comes back as the
        // placeholder.
        spans.sort_by_key(|(start, end, shown)| (*start, usize::MAX - end, *shown == HIDDEN));
        let (mut cleaned, mut done) = (String::with_capacity(text.len()), 0);
        for (start, end, shown) in spans {
            if start >= done {
                cleaned.push_str(&text[done..start]);
                cleaned.push_str(shown);
                done = end;
            } else if shown == HIDDEN {
                done = done.max(end);
            }
        }
        cleaned + &text[done..]
    }
}

/// The forms in which bash prints a value: unchanged, as in `set -x`, as in `export -p`, and by `printf %q`.
fn as_bash_shows(value: &str) -> [String; 4] {
    let escaped = |special: &str| {
        value.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    [value.to_owned(), value.replace('\'', r"'\''"), escaped("\"$`\\"), escaped(" !\"$&'()*,;<>?[\\]^`{|}")]
}

/// A value right after a flag, as in `-APAS1234`, counts as a whole word. A path at the end of a longer path does not.
fn is_whole_word(text: &str, start: usize, end: usize) -> bool {
    let joins = |edge: Option<char>, neighbour: Option<char>| {
        edge.into_iter().chain(neighbour).filter(|c| c.is_alphanumeric()).count() == 2
    };
    let (before, word, after) = (&text[..start], &text[start..end], &text[end..]);
    let continues_a_path = word.starts_with('/')
        && before.trim_end_matches(char::is_alphanumeric).ends_with('/')
        && !before.ends_with("//");
    let follows_a_flag = before.rsplit([' ', '\n']).next().is_some_and(|flag| flag.len() == 2 && flag.starts_with('-'));
    (follows_a_flag || !joins(word.chars().next(), before.chars().next_back()))
        && !joins(word.chars().next_back(), after.chars().next())
        && !continues_a_path
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert, proptest};

    use super::Redactor;

    #[test]
    fn values_are_turned_back_as_whole_words_only() {
        let mut redactor = Redactor::default();
        redactor.show_as("user", "<name>");
        redactor.show_as("/root", "/home/user");
        redactor.show_as("/root/s/home", "/home/user");
        redactor.show_as("ab", "<short>");
        assert_eq!(
            redactor.clean("-Auser users -I/root/s/home/x /mnt/root ab"),
            "-A<name> users -I/home/user/x /mnt/root ab"
        );
    }

    #[test]
    fn a_name_that_only_looks_secret_needs_a_long_value() {
        let mut redactor = Redactor { named: vec!["PIN".to_owned()], ..Redactor::default() };
        for (name, value) in [("PIN", "417"), ("SORT_KEY", "name"), ("api_key", "12345678"), ("KEYBOARD", "mechanical")]
        {
            redactor.learn(name, value);
        }
        assert_eq!(redactor.clean("417 name x12345678y mechanical"), "[secret] name x[secret]y mechanical");
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn no_secret_survives(secrets in proptest::collection::vec("[xyz]{8,10}", 1..4), alias in "[xyz]{3,5}", gaps in proptest::collection::vec("[xyz \n]{0,5}", 12)) {
            let mut redactor = Redactor::default();
            redactor.show_as(&alias, "<a>");
            secrets.iter().for_each(|secret| redactor.learn("A_TOKEN", secret));
            let text: String = gaps.iter().zip(secrets.iter().cycle()).flat_map(|(gap, secret)| [gap.as_str(), secret]).collect();
            let cleaned = redactor.clean(&text);
            prop_assert!(!secrets.iter().any(|secret| cleaned.contains(secret)), "{}", cleaned);
        }
    }
}
