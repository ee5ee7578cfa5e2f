//! First lines of scripts that the kernel or the scheduler would not take for a shebang.

use std::sync::LazyLock;

use regex::Regex;

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::example::{is_plain_language, is_shell_language};
use crate::names::is_in;
use crate::page::FenceLine;
use crate::scheduler::is_typographic_dash;
use crate::scheduler::request::Origin;

const INTERPRETERS: &str = "bash sh dash ash ksh mksh zsh csh tcsh fish rbash env perl python python2 python3 Rscript";

/// The signs before the path, the path, and the arguments.
static SHEBANG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([#!$ ]*[#!][ \t]*)((?:/|\\|bin/|usr/)\S*|(?:ba)?sh\b)(.*)$").unwrap());

pub fn damaged(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let (fence, example) = (&listing.fence, &listing.example);
    let is_script =
        is_shell_language(&fence.language) || is_plain_language(&fence.language) || fence.language == "python";
    let mut lines = fence.lines.iter().filter(|line| !line.text.trim().is_empty());
    let Some(first) = lines.next().filter(|_| is_script && !example.is_transcript) else { return Vec::new() };
    let span = |line: &FenceLine| {
        let start = line.text.len() - line.text.trim_ascii_start().len();
        Origin::of(&page.source.text, &line.text, line.span.clone()).span(start..line.text.trim_ascii_end().len())
    };
    let finding = |line: &FenceLine, diagnostic| page.finding(Code::BadShebang, &span(line), diagnostic);
    let indent = |line: &FenceLine| line.text.len() - line.text.trim_start().len();
    let text = first.text.trim_ascii();
    if let Some((message, meant)) = fault(text) {
        let error = Diagnostic::error(message).help(format!("write `{meant}`"));
        // Where the program or its arguments are wrong, the author must choose.
        let is_sure = meant.trim_start_matches(['#', '!', '/']) == text.trim_start_matches(['#', '!', '$', ' ', '/']);
        let finding = finding(first, error);
        return vec![if is_sure { finding.fixed_by(span(first), meant) } else { finding }];
    }
    if text.starts_with("#!/") && lines.clone().any(|line| indent(line) < indent(first)) {
        let error = Diagnostic::error("this shebang is indented, so it is only a comment");
        let start = span(first).start;
        let margin = lines.map(indent).min().unwrap_or_default();
        let blank = start.saturating_sub(indent(first) - margin)..start;
        let finding = finding(first, error.help("`#!` must be the first two characters of the script"));
        let is_blank = page.source.text.get(blank.clone()) == first.text.get(margin..indent(first));
        return vec![if is_blank { finding.fixed_by(blank, "") } else { finding }];
    }
    let needs_one = example.headers.iter().any(|header| header.lines[0].syntax.needs_shebang());
    let late = lines.take_while(|line| line.text.starts_with('#')).find(|line| line.text.starts_with("#!/"));
    let late = late.filter(|_| needs_one && text.starts_with('#') && !text.starts_with("#!"));
    let warning = Diagnostic::warning("this shebang is not on the first line, so the scheduler refuses the script");
    Vec::from_iter(late.map(|line| finding(line, warning.help("move it above the lines before it"))))
}

/// What is wrong with a first line that is meant as a shebang, and the line as it should be.
fn fault(line: &str) -> Option<(String, String)> {
    let found = SHEBANG.captures(line)?;
    let (signs, path, rest) = (found[1].trim_end(), &found[2], found.get(3)?.as_str());
    // Material for MkDocs takes `# (1)!` out of the text.
    let rest = rest.split_once("# (").map_or(rest, |(rest, _)| rest).trim();
    let program = path.trim_end_matches('/').rsplit(['/', '\\']).next()?;
    let whole = |path: &str, rest: &str| format!("#!{path} {rest}").trim_end().to_owned();
    let rooted = format!("/{}", path.replace('\\', "/").trim_matches('/'));
    if signs != "#!" {
        let is_only_a_path = is_in(INTERPRETERS, program)
            && path.contains("bin")
            && (program == "env" || rest.is_empty() || rest.starts_with('-'));
        return is_only_a_path.then(|| (format!("`{signs}` does not start a shebang"), whole(&rooted, rest)));
    }
    let near = |name: &str| {
        let is_slip = !is_in(INTERPRETERS, name) && name.chars().all(|c| c.is_ascii_alphabetic());
        ["bash", "tcsh"].into_iter().find(|known| is_slip && strsim::damerau_levenshtein(known, name) == 1)
    };
    let arguments: Vec<&str> = rest.split_whitespace().collect();
    let not_there = |meant: String| Some((format!("there is no program `{path}`"), meant));
    let directory = rooted.strip_suffix(program).unwrap_or_default();
    match arguments[..] {
        _ if !path.contains(['/', '\\']) => not_there(whole(&format!("/bin/{path}"), rest)),
        [name, ..] if program == "bin" => not_there(whole(&format!("{rooted}/{name}"), rest[name.len()..].trim())),
        _ if path != rooted => not_there(whole(&rooted, rest)),
        _ if directory.ends_with("/env/") => not_there(whole("/usr/bin/env", program)),
        _ if ["/user/bin/", "/usr/", "/bim/", "/bni/", "/urs/bin/", "/", "/bash/"].contains(&directory) => {
            not_there(if program == "env" { whole("/usr/bin/env", rest) } else { whole("/bin/bash", rest) })
        }
        _ if let Some(meant) = near(program) => not_there(whole(&format!("{directory}{meant}"), rest)),
        _ if let Some((name, option)) = program
            .split_once('-')
            .filter(|(name, option)| *name == "bash" && option.starts_with(char::is_alphabetic)) =>
        {
            not_there(whole(&format!("{directory}{name}"), &format!("-{option}")))
        }
        [name]
            if program == "env"
                && let Some(meant) = near(name) =>
        {
            Some((format!("there is no program `{name}`"), whole(path, meant)))
        }
        _ if rest.contains(is_typographic_dash) => Some((
            "this shebang has a typographic dash".to_owned(),
            whole(path, &rest.replace(is_typographic_dash, "-")),
        )),
        [first, _, ..] | [first @ "#", ..] if first != "-S" && (program == "env" || program.ends_with("sh")) => {
            let meant = match first {
                _ if first.starts_with('#') => whole(path, ""),
                _ if program == "env" && !arguments[1].starts_with('#') => {
                    whole(&format!("/bin/{first}"), arguments[1])
                }
                _ => whole(path, first),
            };
            Some((format!("Linux passes all of `{rest}` to `{program}` as one argument"), meant))
        }
        _ => None,
    }
}
