//! Recognises secrets: by the name of their variable, and by their form.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use memchr::memmem;
use regex::Regex;

/// A name that has one of these words in it, with `_` or nothing after it, holds a secret: `PGPASSWORD`, `TOKEN_2`.
const WORDS: [&str; 8] = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "SSHPASS", "APIKEY", "CREDENTIALS"];
/// So does a name that ends with `_` and one of these.
const ENDINGS: [&str; 8] = ["KEY", "PAT", "JWT", "PASS", "PWD", "PW", "AUTH", "COOKIE"];
/// Unless it ends with one of these.
const ABOUT_A_SECRET: [&str; 10] = ["FILE", "PATH", "DIR", "URL", "NAME", "ID", "TYPE", "LENGTH", "LIMIT", "COMMAND"];

/// Or, like `PUB_KEY`, has one of these before such an ending.
const NO_SECRET: [&str; 7] = ["PUB", "PUBLIC", "CACHE", "SORT", "FIRST", "SECOND", "LAST"];

/// If only a variable's name suggests a secret, its value must be this long. Hiding a shorter one would hide ordinary
/// words.
pub const SHORTEST: usize = 8;

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let last = name.rsplit('_').next().unwrap_or_default();
    let has_a_word = name.split('_').any(|part| WORDS.iter().any(|word| part.ends_with(word)));
    let is_open = name.split('_').any(|part| NO_SECRET.contains(&part));
    has_a_word && !ABOUT_A_SECRET.contains(&last)
        || ENDINGS.contains(&last) && !is_open && (name.contains('_') || last == "JWT")
}

/// People choose short passwords.
pub fn is_password_name(name: &str) -> bool {
    is_secret_name(name) && ["PASS", "_PW"].iter().any(|word| name.to_ascii_uppercase().contains(word))
}

/// Texts of which one is in every secret name, in upper or in lower case. Bash uses them to find the names to report.
pub fn signs_in_names() -> impl Iterator<Item = &'static str> {
    ["TOKEN", "SECRET", "PASS", "KEY", "CREDENTIALS", "_PAT", "JWT", "_PW", "_AUTH", "_COOKIE"].into_iter()
}

/// Each form has the texts that announce it, and a pattern whose first group, if it has one, is the secret.
const FORMS: [(&[&str], &str); 6] = [
    (&["://"], r"://[^\s/:@]*:([^\s/]+)@|://([A-Za-z0-9_-]{20,})@"),
    (
        &["token=", "key=", "sig=", "Signature=", "password=", "secret="],
        r"[?&][A-Za-z_-]*(?:token|key|sig|Signature|password|secret)=([^\s&'\x22<>]{8,})",
    ),
    (
        &["uthorization:", "-TOKEN:", "-Token:", "-Key:"],
        r"(?:uthorization: *(?:Bearer|Basic|[Tt]oken)|-TOKEN:|-Token:|-Key:) *([A-Za-z0-9+/=._~-]{8,})",
    ),
    (
        &["assword: ", "oken: ", "assword is ", "oken is "],
        r"(?:[Pp]assword|[Tt]oken)(?::| is:?) +([A-Za-z0-9+/_-]*[0-9+][A-Za-z0-9+/_=-]{7,}|[A-Za-z0-9+/_-]{12,}=*)(?:\s|$)",
    ),
    (
        &["PRIVATE KEY"],
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*(.*?)\s*(?:-----END |\z)|((?:[A-Za-z0-9+/=]+\n)+?)\n?-----END [A-Z ]*PRIVATE KEY",
    ),
    (
        &[
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "glrt-",
            "gldt-",
            "hf_",
            "xox",
            "AKIA",
            "ASIA",
            "sk-",
            "eyJ",
            "pypi-",
            "npm_",
            "AIza",
            "dckr_pat_",
            "nvapi-",
            "hvs.",
        ],
        r"(?x)(?-u:\b)(?: gh[pousr]_[A-Za-z0-9]{30,} | (?:github_pat_|glpat-|glrt-|gldt-|dckr_pat_|nvapi-|hvs\.)[A-Za-z0-9_-]{20,}
            | (?:hf|npm)_[A-Za-z0-9]{30,} | xox[abeprs]-[A-Za-z0-9-]{20,} | A[KS]IA[A-Z0-9]{16}(?-u:\b)
            | sk-(?:[a-z0-9]+-){0,2}[A-Za-z0-9_]{20}[A-Za-z0-9_-]* | pypi-AgE[A-Za-z0-9_-]{30,} | AIza[A-Za-z0-9_-]{35}
            | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,} )",
    ),
];

/// Finds the secrets that are known by their form: passwords in URLs, private keys and the tokens of well-known services.
pub fn by_form(text: &str) -> Vec<Range<usize>> {
    // A pattern takes longer to compile than a step takes to run, so it is compiled only once its sign has appeared.
    static PATTERNS: [OnceLock<Regex>; FORMS.len()] = [const { OnceLock::new() }; FORMS.len()];
    static SIGNS: LazyLock<[Vec<memmem::Finder<'static>>; FORMS.len()]> =
        LazyLock::new(|| FORMS.map(|(signs, _)| signs.iter().map(memmem::Finder::new).collect()));
    let mut found = Vec::new();
    for (index, (_, pattern)) in FORMS.iter().enumerate() {
        let is_announced = SIGNS[index].iter().any(|sign| sign.find(text.as_bytes()).is_some());
        if is_announced && (index > 0 || text.contains('@')) {
            let matches = PATTERNS[index].get_or_init(|| Regex::new(pattern).unwrap()).captures_iter(text);
            let secret =
                |groups: regex::Captures| Some(groups.iter().skip(1).flatten().next().or(groups.get(0))?.range());
            // An image is named as in `docker://ubuntu:24@sha256:…`.
            let spans = matches.filter_map(secret).filter(|span| !text[span.end..].starts_with("@sha256:"));
            found.extend(spans.map(|span| span.start..span.start + text[span].trim_end().len()));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::{by_form, is_secret_name, signs_in_names};

    #[test]
    fn names_of_secrets_are_told_from_their_neighbours() {
        for name in
            "TOKEN PGPASSWORD GITHUB_PAT SLURM_JWT MYSQL_PWD api_key SECRET_KEY_BASE SSHPASS CI_JOB_TOKEN".split(' ')
        {
            assert!(is_secret_name(name) && signs_in_names().any(|sign| name.to_uppercase().contains(sign)), "{name}");
        }
        for name in
            "PWD OLDPWD PATH KEY PUB_KEY FIRST_PASS KEYBOARD TOKENIZERS_PARALLELISM HF_TOKEN_PATH SSH_AUTH_SOCK SSH_ASKPASS".split(' ')
        {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn secrets_are_found_by_their_form() {
        let tail = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        let (github, jwt) = (format!("ghp_{tail}"), format!("eyJ{tail}.{tail}.{tail}"));
        let key = |kind: &str| format!("-----{kind} OPENSSH PRIVATE KEY-----");
        for (text, secret) in [
            ("proxy http://me:p@ss:w@proxy:3128/a@b".to_owned(), "p@ss:w"),
            (format!("https://{tail}@git.example.org/a"), tail),
            (format!("http://node1:8888/lab?token={tail}&a=1"), tail),
            (format!("> Proxy-Authorization: Basic {tail}\n"), tail),
            (format!("user: me\npassword: {tail}\n"), tail),
            (format!("as {github}."), &github),
            (format!("{jwt} expires"), &jwt),
            (format!("{}\nab\ncd\n{}\nmore", key("BEGIN"), key("END")), "ab\ncd"),
            (format!("{}\nab\n", key("BEGIN")), "ab"),
            (format!("$ tail\nab\ncd==\n{}\n", key("END")), "tail\nab\ncd=="),
        ] {
            assert_eq!(Vec::from_iter(by_form(&text).into_iter().map(|span| &text[span])), [secret]);
        }
        let harmless =
            "ssh://git@host:22/a http://host:80/a@b docker://ubuntu:24@sha256:1 task-parallel-with-a-long-name";
        assert!(by_form(harmless).is_empty());
    }
}
