//! What a `submit dry` step does besides asking the scheduler: it loads the script's modules, and finds its programs.

use crate::example::Example;
use crate::example::module_command::{Change, changes};
use crate::placeholder::is_literal;

/// A command that does both in a subshell, and runs nothing else of `script`. It goes as far as the first thing that
/// may change the modules in another way, such as `source`. `None` if no module is loaded by then.
pub(super) fn command(script: &str, finds_programs: bool) -> Option<String> {
    let example = Example::of_text(script);
    let needed = example.needed_programs(script);
    let (mut commands, mut has_loaded) = (Vec::new(), false);
    for call in &example.calls {
        let (passage, changes) = (&example.passages[call.origin.0], changes(call));
        let is_plain = !call.may_fail && !passage.line.commands[call.origin.1].nested;
        if changes.is_empty() {
            let own = needed.iter().filter(|needed| call.words.contains(&needed.word));
            // With no module loaded, an unknown name is likely to stand for the reader's own program.
            for name in own.filter(|needed| needed.is_sure && is_plain && has_loaded && finds_programs) {
                let name = &name.word.text;
                commands.push(format!(
                    "{{ type -t {name} >/dev/null || {{ echo {name}: command not found; exit 127; }}; }}"
                ));
            }
        } else if is_plain && !changes.contains(&Change::Unknown) && call.arguments().all(is_literal) {
            commands.push(shlex::try_join(call.words.iter().map(|word| word.text.as_str())).ok()?);
            has_loaded |= changes.iter().any(|change| matches!(change, Change::Load(_)));
        } else {
            break;
        }
    }
    (has_loaded && !example.sets_module_path).then(|| format!("({})", commands.join(" && ")))
}

#[cfg(test)]
mod tests {
    use super::command;

    #[test]
    fn only_modules_are_run_and_only_up_to_unknown_set_up() {
        let script = "#!/bin/bash\nrm -rf out\nml a/1\nsrun -n 2 gmx run\n./solve\nsource env.sh\nmodule load b\nlmp\n";
        let finds = "{ type -t gmx >/dev/null || { echo gmx: command not found; exit 127; }; }";
        assert_eq!(command(script, true).unwrap(), format!("(ml a/1 && {finds})"));
        assert_eq!(command(script, false).unwrap(), "(ml a/1)");
        assert_eq!(command("#!/bin/bash\nmodule load $WHICH\nml a\n", true), None);
    }
}
