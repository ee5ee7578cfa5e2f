//! Runs git in the project. The checkout's own branch and index are never changed.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use duct::Expression;

use crate::diagnostic::{Diagnostic, Result};

/// The variable that holds the token for GitHub or GitLab.
pub const TOKEN: &str = "RUNBOOK_TOKEN";

pub struct Git {
    pub root: PathBuf,
    /// The repository's `.git` directory, which also holds the night's temporary files.
    pub state: PathBuf,
    /// The checkout from which `origin` is reached. Its address and its credentials may hold only there.
    checkout: PathBuf,
}

impl Git {
    pub fn open(root: &Path) -> Result<Self> {
        let git = Self { root: root.to_owned(), state: PathBuf::new(), checkout: root.to_owned() };
        let help = "the nightly keeps its records in git: run it in a clone that has the remote `origin`";
        git.text(&["remote", "get-url", "origin"]).map_err(|error| error.help(help))?;
        Ok(Self { state: git.text(&["rev-parse", "--absolute-git-dir"])?.into(), ..git })
    }

    /// Waits until no other nightly works in this checkout. The lock lasts until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        let path = self.state.join("runbook-lock");
        let file = File::create(&path).map_err(|cause| Diagnostic::io("write", &path, &cause))?;
        // Lustre is often mounted without locks.
        let _ = file.lock();
        Ok(file)
    }

    /// Runs git in another directory, with the same temporary files and the same way to `origin`.
    pub(super) fn within(&self, root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), state: self.state.clone(), checkout: self.checkout.clone() }
    }

    /// The branch that is checked out, or `HEAD` if there is none.
    pub fn branch(&self) -> Result<String> {
        self.text(&["rev-parse", "--abbrev-ref", "HEAD"])
    }

    /// The files in `directory` that are committed and have not changed since. The paths start in it.
    pub fn unchanged_in(&self, directory: &str) -> Result<BTreeSet<String>> {
        let list = |option| -> Result<BTreeSet<String>> {
            let paths = self.text(&["ls-files", "-z", option, "--", directory])?;
            Ok(paths
                .split('\0')
                .filter_map(|path| Some(path.strip_prefix(directory)?.strip_prefix('/')?.to_owned()))
                .collect())
        };
        Ok(&list("--cached")? - &list("--modified")?)
    }

    /// Fetches into the nightly's own refs, and leaves the user's as they are.
    pub(super) fn fetch(&self, refspecs: &[&str]) -> Result<()> {
        let fetch = ["fetch", "--quiet", "--prune", "--no-tags", "--refmap=", "origin"];
        self.within(&self.checkout).text(&[&fetch[..], refspecs].concat()).map(drop)
    }

    fn command(&self, arguments: &[&str]) -> Expression {
        duct::cmd("git", arguments).dir(&self.root).env("GIT_TERMINAL_PROMPT", "0")
    }

    /// What git prints, without the last line end.
    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        run(&self.command(arguments), arguments, &[]).map(line)
    }

    pub fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        run(&self.command(arguments), arguments, input)
    }

    /// Like `text`, with an index of the nightly's own.
    pub fn staged(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        run(&self.command(arguments).env("GIT_INDEX_FILE", self.state.join("runbook-index")), arguments, input)
            .map(line)
    }

    /// Makes a commit that is on no branch, and returns its id.
    pub fn commit(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<String> {
        let mut arguments = Vec::new();
        for (setting, default) in [("user.name", "user.name=runbook"), ("user.email", "user.email=runbook@localhost")] {
            arguments.extend(self.text(&["config", setting]).is_err().then_some(["-c", default]).into_iter().flatten());
        }
        arguments.extend(["commit-tree", tree].into_iter().chain(parent.into_iter().flat_map(|parent| ["-p", parent])));
        self.bytes(&arguments, message.replace('\0', "").as_bytes()).map(line)
    }

    /// Replaces a branch of `origin`. `options` are git's push options.
    pub fn push(&self, commit: &str, branch: &str, options: &[&str]) -> Result<()> {
        const HELPER: &str = r#"credential.helper=!f() { echo "password=$RUNBOOK_TOKEN"; }; f"#;
        let (url, refspec) = (gitlab_push_url(), format!("{commit}:refs/heads/{branch}"));
        // The empty helper turns off the runner's own, which would answer with the job's token.
        let mut arguments = if url.is_some() { vec!["-c", "credential.helper=", "-c", HELPER] } else { Vec::new() };
        // The user's hooks and tags are for the user's own pushes.
        arguments.extend(["push", "--quiet", "--force", "--no-verify", "--no-follow-tags"]);
        arguments.extend(options.iter().flat_map(|option| ["-o", option]));
        arguments.extend([url.as_deref().unwrap_or("origin"), &refspec]);
        self.within(&self.checkout).text(&arguments).map(drop).map_err(|error| match std::env::var_os("GITLAB_CI") {
            Some(_) => error.help(format!("set {TOKEN} to a project access token with the scope `api`")),
            None => error,
        })
    }
}

/// GitLab Runner rewrites the project's URL to carry the job's token, which may not push. That rule goes by the start
/// of the URL, so it does not apply to one with a user name.
fn gitlab_push_url() -> Option<String> {
    let url = std::env::var_os(TOKEN).and(std::env::var("CI_PROJECT_URL").ok())?;
    Some(format!("{}.git", url.replacen("://", "://runbook@", 1)))
}

fn run(command: &Expression, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let ran = command.stdin_bytes(input).stdout_capture().stderr_capture().unchecked().run();
    let ran = ran.map_err(|cause| Diagnostic::io("run", "git", &cause))?;
    if ran.status.success() {
        return Ok(ran.stdout);
    }
    let name = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or(&"");
    Err(Diagnostic::error(format!("`git {name}` failed: {}", String::from_utf8_lossy(&ran.stderr).trim())))
}

fn line(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned()
}
