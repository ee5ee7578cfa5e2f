//! How a code block in a programming language is run.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

/// Each row has a language's name, its other spellings, its file extension and its default command.
const BUILT_IN: [(&str, &[&str], &str, &str); 5] = [
    ("python", &["py", "python3"], "py", "python3 {file}"),
    ("c", &[], "c", "${CC:-cc} {file} -o {program} -lm && {program}"),
    ("cpp", &["c++", "cxx"], "cpp", "${CXX:-c++} {file} -o {program} && {program}"),
    ("fortran", &["f90"], "f90", "${FC:-gfortran} {file} -o {program} && {program}"),
    ("cuda", &["cu"], "cu", "nvcc {file} -o {program} && {program}"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Runner {
    /// `command` holds `{file}`, and perhaps `{program}`.
    Command { ending: String, command: String },
    /// CUDA code without a `main` function. It is compiled with NVRTC and loaded.
    Kernel,
}

impl Runner {
    /// `None` if the language is neither built in nor configured.
    pub fn of(language: &str, code: &str, configured: &BTreeMap<String, String>) -> Option<Self> {
        static MAIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(?:int|auto|void)\s+main\s*\(").unwrap());
        let built_in = BUILT_IN.iter().find(|(name, others, ..)| *name == language || others.contains(&language));
        let (name, ending) = built_in.map_or((language, language), |(name, _, ending, _)| (name, ending));
        if name == "cuda" && !MAIN.is_match(code) {
            return Some(Self::Kernel);
        }
        let own = configured.iter().find(|(key, _)| [language, name].contains(&key.to_lowercase().as_str()));
        let command = own.map(|(_, command)| command.as_str()).or(built_in.map(|(.., command)| *command))?;
        let command = if command.contains("{file}") { command.to_owned() } else { format!("{command} {{file}}") };
        Some(Self::Command { ending: ending.to_owned(), command })
    }
}
