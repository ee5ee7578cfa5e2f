//! Takes secrets out of text, and turns filled values and this run's paths back into what the page calls them.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashSet;

use super::secret::{self, SHORTEST, is_secret_name};
use crate::config::Cluster;
use crate::guide::Step;
use crate::placeholder::places;

const HIDDEN: &str = "[secret]";
const SHORTEST_PASSWORD: usize = 4;
const SHORTEST_TURNED_BACK: usize = 3;

/// With `-v`, it is told every secret that any other redactor learns.
static THE_LOGS: OnceLock<Mutex<Redactor>> = OnceLock::new();

fn the_logs() -> Option<MutexGuard<'static, Redactor>> {
    THE_LOGS.get().map(|redactor| redactor.lock().unwrap_or_else(PoisonError::into_inner))
}

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    /// The variables that the project calls secret.
    named: Vec<String>,
    secrets: Vec<String>,
    /// Passwords that are so short that they are hidden only as whole words.
    short_secrets: Vec<String>,
    /// Every run of [`SHORTEST`] bytes in a secret. So a secret is hidden even where a program has cut or wrapped it.
    pieces: FxHashSet<[u8; SHORTEST]>,
    /// The page's text. A value that the page spells out is not a secret.
    page: Arc<str>,
    /// Values, and what the page calls them.
    aliases: Vec<(String, String)>,
    /// The placeholders whose values are public, each with whether the running step has it.
    public: Vec<(String, bool)>,
    /// Text of runbook's own, which a reader would not see.
    unseen: Vec<String>,
    /// The variables that runbook sets. A reader's `env` would not list them.
    own_variables: Vec<&'static str>,
}

impl Redactor {
    pub fn of_environment(named: &[String], page: &str) -> Self {
        let mut redactor = Self { named: named.to_vec(), page: page.into(), ..Self::default() };
        for (name, value) in std::env::vars_os() {
            redactor.learn(&name.to_string_lossy(), &value.to_string_lossy());
        }
        redactor
    }

    pub fn start_the_logs() {
        let _ = THE_LOGS.set(Mutex::new(Self::of_environment(&[], "")));
    }

    pub fn clean_for_the_log(text: &str) -> String {
        the_logs().map(|redactor| redactor.clean(text)).unwrap_or_default()
    }

    /// Shows a placeholder in place of its value, in the log too.
    pub fn show_as_placeholder(&mut self, value: &str, placeholder: &str) {
        self.show_as(value, placeholder);
        let names_a_partition =
            ["partition", "queue", "qos"].iter().any(|word| placeholder.to_lowercase().contains(word));
        if names_a_partition || places(&self.page, value).any(|at| !self.page[..at].ends_with("=>")) {
            self.public.push((placeholder.to_owned(), true));
        }
        the_logs().iter_mut().for_each(|log| log.show_as(value, placeholder));
    }

    /// A public value may be printed for other reasons. So it turns back only where the step's text has its placeholder.
    pub fn turn_to(&mut self, step: &Step) {
        let output = step.output.iter().map(|fence| fence.text());
        let text = String::from_iter(output.chain([step.fence.text()]).chain(step.options.directory.clone()));
        self.public.iter_mut().for_each(|(placeholder, is_there)| *is_there = text.contains(&*placeholder));
    }

    /// Does the same as [`Self::learn`] for a variable that the guide may have set.
    pub fn learn_from_guide(&mut self, name: &str, value: &str) {
        if !self.page.contains(value) {
            self.learn(name, value);
        }
    }

    /// Hides a variable's value from now on, if it is a secret. So is a password in a URL that it holds.
    pub fn learn(&mut self, name: &str, value: &str) {
        self.learn_alone(name, value);
        if let Some(mut log) = the_logs() {
            log.named.clone_from(&self.named);
            log.learn_alone(name, value);
        }
    }

    fn learn_alone(&mut self, name: &str, value: &str) {
        let value = value.trim();
        // `SSH_KEY` and its like often hold the name of a file.
        let is_a_path = value.starts_with(['/', '~']) && value.contains('.') && !value.contains(['+', '='])
            || value.starts_with('/') && is_secret_name(name) && std::path::Path::new(value).exists();
        if self.named.iter().any(|named| named == name) || is_secret_name(name) && value.len() >= SHORTEST {
            self.hide(value, !is_a_path);
        } else if secret::is_password_name(name) && value.len() >= SHORTEST_PASSWORD {
            self.short_secrets.push(value.to_owned());
        }
        for found in secret::by_form(value).into_iter().map(|span| &value[span]) {
            for form in [found, &percent_decode_str(found).decode_utf8_lossy()] {
                match form.len() {
                    SHORTEST.. => self.hide(form, true),
                    SHORTEST_PASSWORD.. => self.short_secrets.push(form.to_owned()),
                    _ => {}
                }
            }
        }
    }

    fn hide(&mut self, value: &str, in_pieces: bool) {
        // Output is cleaned in whole lines, and a terminal drops the spaces at their ends.
        let lines = value.lines().map(str::trim).filter(|line| *line == value || line.len() >= SHORTEST);
        for form in lines.flat_map(as_programs_show).chain([value.to_owned()]) {
            if !form.is_empty() && !self.secrets.contains(&form) {
                if in_pieces {
                    self.pieces.extend(form.as_bytes().array_windows::<SHORTEST>());
                }
                self.secrets.push(form);
            }
        }
    }

    /// Shows `value` as `alias`, wherever it is a whole word.
    pub fn show_as(&mut self, value: &str, alias: &str) {
        if value.chars().count() >= SHORTEST_TURNED_BACK {
            self.aliases.push((value.to_owned(), alias.to_owned()));
        }
    }

    /// Whether `shown` may stand for other text, because it holds an alias.
    pub fn has_alias(&self, shown: &str) -> bool {
        self.aliases.iter().any(|(_, alias)| !alias.is_empty() && shown.contains(alias))
    }

    pub fn show_aliases_of(&mut self, cluster: &Cluster) {
        for (alias, real) in &cluster.aliases {
            real.value().iter().for_each(|value| self.show_as(value, alias));
        }
    }

    /// Does the same as [`Self::show_as`] for a path of runbook's own, in place of any alias that it had.
    pub fn show_path_as(&mut self, path: &str, real: &str) {
        self.aliases.retain(|(value, _)| value != path);
        let shown = self.clean(real);
        self.show_as(path, &shown);
    }

    /// Takes `text` out, wherever it stands.
    pub fn leave_out(&mut self, text: String) {
        if !self.unseen.contains(&text) {
            self.unseen.push(text);
        }
    }

    /// Takes out the lines that list these variables, unless the page names them.
    pub fn leave_out_variables(&mut self, names: impl Iterator<Item = &'static str>) {
        self.own_variables = names.filter(|name| !self.page.contains(name)).collect();
    }

    pub fn add_aliases(&mut self, other: &Self) {
        let new: Vec<_> = other.aliases.iter().filter(|alias| !self.aliases.contains(alias)).cloned().collect();
        self.aliases.extend(new);
    }

    pub fn secrets_only(&self) -> Self {
        Self { aliases: Vec::new(), unseen: Vec::new(), own_variables: Vec::new(), ..self.clone() }
    }

    /// Finds what to replace in `NAME=VALUE`, as `env` and `set -x` print it.
    fn assigned<'t>(&'t self, text: &'t str) -> impl Iterator<Item = (Range<usize>, &'static str)> + 't {
        memchr::memchr_iter(b'=', text.as_bytes()).filter_map(|equals| {
            let name = text[..equals].rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
            if self.own_variables.contains(&name) {
                let before = &text[..equals - name.len()];
                let before = before.strip_suffix("declare -x ").unwrap_or(before);
                let end = text[equals..].find('\n').map_or(text.len(), |end| equals + end + 1);
                return (before.is_empty() || before.ends_with('\n')).then_some((before.len()..end, ""));
            }
            let is_named = self.named.iter().any(|named| named == name);
            let rest = (is_named || is_secret_name(name)).then(|| &text[equals + 1..])?;
            let ends: &[char] = match rest.chars().next()? {
                '"' => &['"', '\n'],
                '\'' => &['\'', '\n'],
                _ => &['"', '\'', ' ', '\n'],
            };
            let rest = rest.trim_start_matches(['"', '\'']);
            let value = rest.split(ends).next().filter(|value| !value.starts_with(['$', '<', '[']))?;
            let shortest = if secret::is_password_name(name) { SHORTEST_PASSWORD } else { SHORTEST };
            let start = text.len() - rest.len();
            ((is_named || value.len() >= shortest) && !self.page.contains(value))
                .then_some((start..start + value.len(), HIDDEN))
        })
    }

    /// Finds the longest runs of text that are made of pieces of secrets.
    fn in_pieces(&self, text: &str) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        let searched = if self.pieces.is_empty() { "" } else { text };
        for (start, piece) in searched.as_bytes().array_windows::<SHORTEST>().enumerate() {
            match runs.last_mut() {
                _ if !self.pieces.contains(piece) => {}
                Some(run) if start < run.end => run.end = start + SHORTEST,
                _ => runs.push(start..start + SHORTEST),
            }
        }
        let whole_characters =
            |run: Range<usize>| text.floor_char_boundary(run.start)..text.ceil_char_boundary(run.end);
        runs.into_iter().map(whole_characters).collect()
    }

    pub fn clean(&self, text: &str) -> String {
        let places = |value: &'_ String| Vec::from_iter(text.match_indices(value).map(|(at, _)| at..at + value.len()));
        let words = |value: &'_ String| places(value).into_iter().filter(|at| is_whole_word(text, at.start, at.end));
        let guessed = self.in_pieces(text).into_iter().chain(secret::by_form(text));
        let secrets = (self.secrets.iter().flat_map(places))
            .chain(self.short_secrets.iter().flat_map(words))
            .chain(guessed.filter(|span| !self.page.contains(&text[span.clone()])));
        let mut spans: Vec<(Range<usize>, &str)> = secrets.map(|span| (span, HIDDEN)).collect();
        spans.extend(self.assigned(text).map(|(span, shown)| (span, shown as &str)));
        spans.extend(self.unseen.iter().flat_map(places).map(|span| (span, "")));
        for (value, alias) in self.aliases.iter().filter(|(value, _)| value.len() <= text.len()) {
            let is_absent = self.public.iter().any(|(placeholder, is_there)| placeholder == alias && !is_there);
            spans.extend(words(value).filter(|_| !is_absent).map(|span| (span, alias.as_str())));
        }
        // At the same place, the longest match wins. A placeholder that was filled with a secret comes back as the
        // placeholder.
        spans.sort_by_key(|(span, shown)| (span.start, usize::MAX - span.end, *shown == HIDDEN));
        let (mut cleaned, mut done) = (String::with_capacity(text.len()), 0);
        for (Range { start, end }, shown) in spans {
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

/// The forms in which a value is printed: unchanged, as in `set -x`, as in `export -p`, by `printf %q`, in a URL, and
/// in base64 at each of its three offsets.
fn as_programs_show(value: &str) -> Vec<String> {
    let escaped = |special: &str| {
        value.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let in_base64 = |skipped: usize| {
        let bytes = value.as_bytes().get(skipped..).filter(|_| value.len() >= SHORTEST)?;
        Some(BASE64_STANDARD_NO_PAD.encode(&bytes[..bytes.len() / 3 * 3]))
    };
    let in_a_url = utf8_percent_encode(value, NON_ALPHANUMERIC).to_string();
    [value.to_owned(), value.replace('\'', r"'\''"), escaped("\"$`\\"), escaped(" !\"$&'()*,;<>?[\\]^`{|}"), in_a_url]
        .into_iter()
        .chain((0..3).filter_map(in_base64))
        .collect()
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

    #[test]
    fn a_secret_is_hidden_where_it_is_cut_wrapped_or_encoded() {
        let mut redactor = Redactor::default();
        redactor.learn("TOKEN", "q7Zr2mXw9Lk4Tb8Vn3Hs");
        redactor.learn("https_proxy", "http://me:Wq83%21hZp01x@proxy");
        redactor.learn("PGPASSWORD", "tiger");
        assert_eq!(
            redactor.clean("q7Zr2mXw9L…\nk4Tb8Vn3Hs bWU6cTdacjJtWHc5TGs0VGI4Vm4zSHM= Wq83!hZp01x tiger tigers"),
            "[secret]…\n[secret] bWU6[secret]SHM= [secret] [secret] tigers"
        );
    }

    #[test]
    fn runbooks_own_variables_are_not_listed() {
        let mut redactor = Redactor::of_environment(&[], "echo $B");
        redactor.leave_out_variables(["A", "B"].into_iter());
        assert_eq!(redactor.clean("A=1\nB=2\ndeclare -x A=\"1\"\nso A=1\n"), "B=2\nso A=1\n");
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
