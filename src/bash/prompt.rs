//! Recognises a shell's prompt at the start of a line. The less a wrong guess costs, the looser the pattern is.

use std::sync::LazyLock;

use regex::Regex;

/// `(env) ` may stand before any prompt.
const ENVIRONMENT: &str = r"^(?:\([^() ]+\) )*";

/// `$`, `$>`, `(node)$`, `[user@node dir]$`, `user@node:~$`, `bash-4.1$` and the like. A prompt may end its line.
static CERTAIN: LazyLock<Regex> = LazyLock::new(|| {
    let user_at_host = r"[^ @\[\]]+@[^ :@]+:(?:[~/][^$#>]*|[^ $#>]*) ?[$#>]";
    let (dollar, container) = (r"(?:\([^() ]+\))?\$>?", "Apptainer>|Singularity>");
    let bracketed = r"\[[^ @\]]+@(?:[^\]]|\[[^\]]*\])*\] ?[$#]";
    let forms = format!(r"{dollar}|{bracketed}|{user_at_host}|-?(?:ba)?sh-[0-9.]+[$#]|{container}");
    Regex::new(&format!(r"{ENVIRONMENT}(?:{forms}|(?<weak>[%>]))(?:\s+|$)")).unwrap()
});

/// `[gpu01]%`, `user@node dir $` and `zsh-5.9$`.
static LIKELY: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"[$%]|\[[ -\\^-~]+\] ?[$#%>]|[!-?A-~]+@[!-~]+?(?: [!-~]+?)? ?[$#%>]|-?zsh-[0-9.]+[$#]";
    Regex::new(&format!(r"^(?:\([!-~]+\) ?)?(?:{forms})(?:[\s--\t]|$)")).unwrap()
});

/// `ruby01$`, `[gpu01]%`, `ruby01 [~]$`, `julia>`, `In [1]:`, `~/src $`, `PS C:\>` and `❯`.
static POSSIBLE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"(?:(?:[\w.-]+ )?\[[^ \]][^\]]*\] ?|[^ ='\x22`]+)[$%]|[A-Za-z][A-Za-z0-9_.@:-]*[A-Za-z]>|In \[[0-9]+\]:|[~/][^ ]* \$|[^ ]+@[^ ]+ [^ ]+ [$%]|PS [^>]*>|[❯➜»λ]";
    Regex::new(&format!(r"{ENVIRONMENT}(?:{forms})[\s--\t]")).unwrap()
});

/// Finds a prompt after which `verify` runs the command, and returns its length with the spaces after it. If the prompt
/// is a bare `%` or `>`, that character is returned too, because a line of output may begin the same way.
pub fn certain(line: &str) -> Option<(usize, Option<char>)> {
    // These two tests settle nearly every line, and compiling the pattern takes longer than reading a long guide.
    if let Some(command) = line.strip_prefix("$ ") {
        return Some((line.len() - command.trim_start().len(), None));
    }
    let found = has_a_sign(line).then(|| CERTAIN.captures(line))??;
    Some((found[0].len(), found.name("weak").and_then(|weak| weak.as_str().chars().next())))
}

/// Finds a prompt to highlight on a page, and returns its length with one space after it. This also accepts forms that
/// are too rare for `verify` to run a command after.
pub fn shown(line: &str) -> Option<usize> {
    match certain(line) {
        Some((_, Some('>'))) => None,
        Some((length, _)) => {
            let sign = line[..length].trim_end().len();
            let space = line[sign..].chars().next();
            (space != Some('\t')).then(|| sign + space.map_or(0, char::len_utf8))
        }
        None => has_a_sign(line).then(|| LIKELY.find(line))?.map(|found| found.end()),
    }
}

/// Finds text that may be a prompt, with the space after it. A step that starts with such text is refused, so that the
/// prompt is not run as a command.
pub fn possible(line: &str) -> Option<&str> {
    POSSIBLE.find(line).map(|found| found.as_str())
}

/// Finds a prompt in a block that is not run, with the spaces around it.
pub fn in_example(line: &str) -> Option<&str> {
    static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^\s*(?:\([^() ]+\) ?)*(?:\[(?:[^\]]|\[[^\]]*\])*\] ?[$%>#]|[\w.-]+ \[[^\]\s]+\]\$|[^\s#=<]*[$%>]|\S+@\S+ \S+ ?[$%>])\s+",
        )
        .unwrap()
    });
    LOOSE.find(line).map(|found| found.as_str())
}

/// Finds text at the start of a line of output that may be a prompt.
pub fn in_output(line: &str) -> Option<&str> {
    static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
        let forms = r"\$[a-z./[:^ascii:]]|[A-Za-z][A-Za-z0-9_.@:-]*> |In \[[0-9]+\]: |[❯➜] |\[[^\]]*\] ?[$%] |\[[^\]]*@[^\]]*\]# |[^ ]*\$ |[^ ]*[:@~/][^ ]* \$ |[^ ]+@[^ ]+ [^ ]+ [$%] ";
        Regex::new(&format!(r"^[ \t]{{0,3}}(?:\([^() ]+\) )*(?:{forms})")).unwrap()
    });
    line.contains(['$', '%', '#', '>', ']', '❯', '➜']).then(|| LOOSE.find(line))?.map(|found| found.as_str())
}

/// Every prompt ends with one of these signs, before a space or the end of the line.
fn has_a_sign(line: &str) -> bool {
    line.match_indices(['$', '#', '%', '>'])
        .any(|(at, _)| line[at + 1..].chars().next().is_none_or(char::is_whitespace))
}

#[cfg(test)]
mod tests {
    use super::{certain, shown};

    #[test]
    fn every_prompt_that_verify_follows_is_shown_as_one() {
        for prompt in ["$", "(a) (b) [u@n ~]$", "ü@node:~/my dir$", "u@node:~>", "-bash-4.1$", "Apptainer>", "%"] {
            let line = format!("{prompt}  ls");
            assert_eq!(
                (certain(&line).unwrap().0, shown(&line)),
                (prompt.len() + 2, Some(prompt.len() + 1)),
                "{prompt}"
            );
        }
        assert_eq!((certain("[gpu01]% ls"), shown("[gpu01]% ls"), shown("> quoted")), (None, Some(9), None));
    }
}
