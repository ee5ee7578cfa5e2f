//! Puts a scheduler's reply between two marker lines. The second has a checksum, which shows whether the reply was cut
//! or changed on its way.
//!
//! The reply may come through a terminal, which changes line ends and spaces. So the checksum covers only visible ASCII
//! characters.

use std::fmt::{self, Display};

const BEGIN: &str = "~reply~\n";
const END: &str = "\n~end~ ";
/// A message quotes at most this many characters.
const LONGEST_QUOTE: usize = 200;

/// Returns a command that runs the bash `script` and adds the markers. The `arguments` must be safe between single
/// quotes.
///
/// The script's stderr comes before the first marker, so a warning does no harm. Control characters become `?`, because
/// a job's name may contain some and a terminal would act on them.
pub fn run(script: &str, arguments: impl IntoIterator<Item = impl ToString>) -> String {
    let arguments: String = arguments.into_iter().map(|argument| format!(" '{}'", argument.to_string())).collect();
    let lines: Vec<&str> =
        script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let script = lines.join("\n");
    format!(
        r#"set +euxC --{arguments}; unset IFS; reply=$({script}
) || exit; export LC_ALL=C
[[ $reply != *[$'\001'-$'\010'$'\013'-$'\037'$'\177']* ]] ||
reply=$(printf %s "$reply" | command tr '\001-\010\013-\037\177' '[?*]') &&
sum=$(printf %s "$reply" | command tr -cd '!-~' | command cksum) &&
printf '\n{begin}\n%s\n{end} %s.\n' "$reply" "${{sum%% *}}""#,
        begin = BEGIN.trim(),
        end = END.trim(),
    )
}

/// Returns what the script given to [`run`] printed on stdout, without the line ends at its end.
pub fn read(status: i32, reply: &str) -> Result<&str, Unreadable> {
    if status != 0 {
        return Err(Unreadable::complaint(reply));
    }
    let last_line = reply.trim_end().lines().last().unwrap_or_default();
    let cut = || Unreadable(format!("the scheduler's reply is cut short: {}", quote(last_line)));
    let (_, framed) = reply.split_once(BEGIN).ok_or_else(cut)?;
    let (body, end) = framed.rsplit_once(END).ok_or_else(cut)?;
    let (sum, _) = end.split_once('.').ok_or_else(cut)?;
    if sum != checksum(body).to_string() {
        return Err(Unreadable(format!("the scheduler's reply was changed on its way: {}", quote(body))));
    }
    Ok(body)
}

/// Builds the error for a reply from `program` that cannot be read. `problem` says what is wrong with `text`.
pub fn unreadable(program: &str, problem: &str, text: &str) -> Unreadable {
    Unreadable(format!("cannot read the reply of {program}: {problem}: {}", quote(text)))
}

fn quote(text: &str) -> String {
    let line = text.trim().replace('\n', " ");
    let cut = if line.chars().count() > LONGEST_QUOTE { "…" } else { "" };
    format!("`{}{cut}`", line.chars().take(LONGEST_QUOTE).collect::<String>())
}

/// The CRC that POSIX defines for `cksum`.
fn checksum(text: &str) -> u32 {
    let visible = || text.bytes().filter(u8::is_ascii_graphic);
    let count = visible().count();
    let length = count.to_le_bytes().into_iter().take((usize::BITS - count.leading_zeros()).div_ceil(8) as usize);
    !visible().chain(length).fold(0, |sum, byte| {
        (0..8).fold(sum ^ u32::from(byte) << 24, |sum, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 })
    })
}

/// Returns what the command from [`run`] prints if its script prints `body`.
#[cfg(any(test, fuzzing))]
pub fn around(body: &str) -> String {
    let body = body.trim_end_matches('\n');
    format!("\n{BEGIN}{body}{END}{}.\n", checksum(body))
}

/// A query failed, or its reply is cut short or in an unknown form. The text says which, and quotes the reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable(pub String);

impl Unreadable {
    /// Builds the error for a query that failed. The last line of the reply is the scheduler's error message.
    pub fn complaint(reply: &str) -> Self {
        Self(reply.trim().lines().last().unwrap_or("the scheduler gave no answer").to_owned())
    }

    /// Builds the error for a `command` that succeeded, but whose reply cannot be read. `part` is the unreadable text,
    /// and may be empty.
    pub fn reply_of(command: &str, part: &str) -> Self {
        match part.trim().lines().next() {
            Some(line) => Self(format!("the reply of `{command}` cannot be read: {line}")),
            None => Self(format!("`{command}` printed nothing")),
        }
    }
}

impl Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::{around, read, run};

    fn bash(script: &str) -> (i32, String) {
        let ran = duct::cmd!("bash", "-c", script).stderr_to_stdout().stdout_capture().unchecked().run().unwrap();
        (ran.status.code().unwrap(), String::from_utf8_lossy(&ran.stdout).into_owned())
    }

    #[test]
    fn a_reply_arrives_whole_past_warnings_and_odd_bytes() {
        let (status, reply) = bash(&run("# why\nprintf '%s \\e[1m é\\377\\n' \"$@\"\necho careful >&2", ["a b", "c"]));
        assert_eq!(read(status, &reply), Ok("a b ?[1m é\u{fffd}\nc ?[1m é\u{fffd}"));
    }

    #[test]
    fn bash_and_the_tests_make_the_same_frame() {
        for count in [0, 1, 500, 20_000] {
            let body: String = (1..=count).map(|number| format!("{number}\n")).collect();
            assert_eq!(bash(&run("seq \"$1\"", [count])), (0, around(&body)));
        }
    }

    #[test]
    fn a_query_that_fails_is_quoted() {
        let (status, reply) = bash(&run("echo half; echo Socket timed out >&2; false", [""; 0]));
        assert_eq!(read(status, &reply).unwrap_err().0, "Socket timed out");
    }
}
