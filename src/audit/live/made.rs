//! The modules that a page has the reader build or write, which the cluster need not have.

use crate::audit::page::Page;
use crate::example::Call;
use crate::example::module_command::name_and_version;

#[derive(Default)]
pub struct Made {
    /// In lower case: the arguments of each installer, and the paths of the reader's own modulefiles.
    words: Vec<String>,
    /// The offset of the first command that installs modules.
    first: Option<usize>,
}

fn installs_modules(call: &Call) -> bool {
    match call.program() {
        "eb" => !call.arguments().any(|word| ["-S", "--search", "--help", "--version"].contains(&word)),
        "spack" | "shpc" => call.arguments().any(|word| ["install", "add", "module"].contains(&word)),
        _ => false,
    }
}

fn is_own_modulefile(word: &str) -> bool {
    word.contains("module") && word.contains('/') && ["~/", "$", "private"].iter().any(|sign| word.contains(sign))
}

impl Made {
    pub fn on(page: &Page) -> Self {
        let calls = page.all_code().into_iter().flat_map(|listing| &listing.example.calls);
        let installers = Vec::from_iter(calls.filter(|call| installs_modules(call)));
        let files =
            page.source.text.split(|c: char| c.is_whitespace() || c == '`').filter(|word| is_own_modulefile(word));
        let words = installers.iter().flat_map(|call| call.arguments()).chain(files);
        let first = installers.first().map(|call| call.words[0].span.start);
        Self { words: words.map(str::to_lowercase).collect(), first }
    }

    pub fn has(&self, module: &str) -> bool {
        let name = name_and_version(module).0.to_lowercase();
        let is_in = |word: &String| {
            word.match_indices(&name).any(|(at, _)| {
                (at == 0 || word[..at].ends_with('/')) && !word[at + name.len()..].starts_with(char::is_alphanumeric)
            })
        };
        self.words.iter().any(is_in)
    }

    /// An installer also brings what its package depends on.
    pub fn may_have_more_at(&self, offset: usize) -> bool {
        self.first.is_some_and(|first| first < offset)
    }
}
