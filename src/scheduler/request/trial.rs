//! Builds a complete job script for a dry run. The input is a part of a script, or a command that asks for a job.

use super::reading::is_annotation;
use super::{Request, Script, Word};

const SHEBANG: &str = "#!/bin/bash\n";

/// Returns `None` if `text` is not a script and does not start with option lines.
pub fn of_lines(text: &str) -> Option<String> {
    let script = Script::parse(text);
    let mut tried = text.to_owned();
    let words = script.lines.iter().filter_map(|line| line.words.last());
    for mark in words.filter(|word| is_annotation(&word.text)).rev() {
        tried.replace_range(mark.span.clone(), "");
    }
    match script.syntax() {
        _ if text.starts_with("#!") => Some(tried),
        Some(syntax) if syntax.needs_shebang() => Some(format!("{SHEBANG}{tried}")),
        Some(_) => Some(tried),
        None => None,
    }
}

/// A script that asks for the same job as the command. `None` if the command has no option that a script could have.
pub fn of_command(words: &[Word]) -> Option<String> {
    let request = Request::of_command(words, false)?;
    let directive = request.syntax.words().directive;
    let quoted = |value: &str| {
        let is_plain = !value.contains(|c: char| c.is_whitespace() || "#'\"\\".contains(c));
        if is_plain {
            value.to_owned()
        } else {
            format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " "))
        }
    };
    let lines = request.options.iter().filter_map(|given| {
        let name = request.syntax.in_script(given)?;
        Some(format!("{directive} {name}{}\n", given.value.map(quoted).unwrap_or_default()))
    });
    Some(lines.collect::<String>()).filter(|lines| !lines.is_empty()).map(|lines| format!("{SHEBANG}{lines}true\n"))
}

#[cfg(test)]
mod tests {
    use super::{Word, of_command, of_lines};

    fn tried(command: &str) -> Option<String> {
        of_command(&Vec::from_iter(command.split(' ').map(|text| Word { text: text.to_owned(), span: 0..0 })))
    }

    #[test]
    fn a_command_keeps_the_options_that_a_script_can_have() {
        let script =
            "#!/bin/bash\n#SBATCH --nodes=2\n#SBATCH --job-name=\"a#b\"\n#SBATCH --exclusive\n#SBATCH --own=1\ntrue\n";
        assert_eq!(tried("srun -N2 --pty -J a#b -W 5 --exclusive --own=1 bash -l").unwrap(), script);
        assert_eq!(tried("qsub -I -l select=1 -q a").unwrap(), "#!/bin/bash\n#PBS -l select=1\n#PBS -q a\ntrue\n");
        assert_eq!([tried("srun --pty bash"), tried("sbatch --wrap=date"), tried("ls -l")], [None, None, None]);
    }

    #[test]
    fn a_part_of_a_script_gets_a_shebang_and_loses_the_marks_of_notes() {
        assert_eq!(of_lines("#SBATCH -N2 (1)\n").unwrap(), "#!/bin/bash\n#SBATCH -N2 \n");
        assert_eq!(of_lines("#PBS -q a\n").unwrap(), "#PBS -q a\n");
        assert_eq!(of_lines("srun -N2 a\n"), None);
    }
}
