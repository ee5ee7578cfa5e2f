//! The options of `sbatch`, `srun` and `salloc`, in any Slurm still in use, read as `getopt_long` reads them.

use std::sync::LazyLock;

use crate::placeholder::is_literal;
use crate::scheduler::interface::request::{Given, Name, Word};

/// Each entry starts with the long name. `/letter` gives the short name, if there is one. A final `=` means that the
/// option needs a value, and a final `?` that the value is optional.
const OF_ALL: &str = "account/A= acctg-freq= autocomplete= bb= bbf= begin/b= chdir/D= cluster= cluster-constraint= \
    clusters/M= comment= consolidate-segments constraint/C= container= container-id= container-type= context= \
    contiguous core-spec/S= cores-per-socket= cpu-freq= cpus-per-gpu= cpus-per-task/c= deadline= delay-boot= \
    dependency/d= distribution/m= exclude/x= exclusive? extra= extra-node-info/B= get-user-env? gid= gpu-bind= \
    gpu-freq= gpus/G= gpus-per-node= gpus-per-socket= gpus-per-task= gres= gres-flags= help/h hint= hold/H \
    immediate/I? job-name/J= licenses/L= mail-type= mail-user= mcs-label= mem= mem-bind= mem-per-cpu= mem-per-gpu= \
    mem-update= mincpus= network= nice? no-kill/k? nodefile/F= nodelist/w= nodes/N= ntasks/n= ntasks-per-core= \
    ntasks-per-gpu= ntasks-per-node= ntasks-per-socket= ntasks-per-tres= oom-kill-step? overcommit/O oversubscribe/s \
    partition/p= power= prefer= priority= profile= qos/q= quiet/Q reboot? reservation= resources= resv-ports? runtime= \
    segment= signal= sockets-per-node= spread-job spread-segments stepmgr switches= tasks-per-node= thread-spec= \
    threads-per-core= time/t= time-min= tmp= tres-bind= tres-per-task= uid= usage use-min-nodes verbose/v version/V \
    wait-all-nodes= wckey= x11?";
const OF_SBATCH_AND_SRUN: &str = "error/e= export= input/i= open-mode= output/o= parsable propagate? test-only";
const OF_SBATCH: &str = "array/a= batch= export-file= external ignore-pbs kill-on-invalid-dep= no-requeue requeue? \
    wait/W wrap=";
const OF_SRUN: &str = "accel-bind= async bcast? bcast-exclude= compress? cpu-bind= cpu_bind= debugger-test \
    disable-status/X epilog= exact external-launcher? het-group= ignore-signals= interactive jobid= \
    kill-on-bad-exit/K? label/l mpi= msg-timeout= multi-prog no-allocate/Z overlap? pack-group= preserve-env/E prolog= \
    pty? quit-on-interrupt relative/r= send-libs? slurmd-debug= task-epilog= task-prolog= threads/T= treewidth= \
    unbuffered/u wait/W= wait-for-children whole";
const OF_SALLOC: &str = "bell kill-command/K? no-bell no-shell";

/// Wrong names that come from other schedulers, old versions or habit. Each is paired with Slurm's name for the option.
const MISTAKEN: [(&str, &str); 9] = [
    ("memory", "mem"),
    ("memory-per-cpu", "mem-per-cpu"),
    ("mem-per-node", "mem"),
    ("mem-per-core", "mem-per-cpu"),
    ("walltime", "time"),
    ("time-limit", "time"),
    ("queue", "partition"),
    ("workdir", "chdir"),
    ("cores-per-task", "cpus-per-task"),
];

#[derive(Clone, Copy)]
struct Spec {
    name: &'static str,
    letter: Option<char>,
    needs_value: bool,
    allows_value: bool,
}

fn specs(program: &str) -> &'static [Spec] {
    static SPECS: LazyLock<[Vec<Spec>; 3]> = LazyLock::new(|| {
        let spec = |text: &'static str| {
            let names = text.trim_end_matches(['=', '?']);
            let (name, letter) = names.split_once('/').unwrap_or((names, ""));
            Spec { name, letter: letter.chars().next(), needs_value: text.ends_with('='), allows_value: names != text }
        };
        [[OF_ALL, OF_SBATCH_AND_SRUN, OF_SBATCH], [OF_ALL, OF_SBATCH_AND_SRUN, OF_SRUN], [OF_ALL, OF_SALLOC, ""]]
            .map(|lists| lists.into_iter().flat_map(str::split_whitespace).map(spec).collect())
    });
    &SPECS[match program {
        "srun" => 1,
        "salloc" => 2,
        _ => 0,
    }]
}

pub fn is_for_scripts(name: &str) -> bool {
    specs("sbatch").iter().any(|spec| spec.name == name)
}

pub fn needs_value(name: &str) -> bool {
    specs("sbatch").iter().any(|spec| spec.name == name && spec.needs_value)
}

/// The options of `sbatch` that need a value, in their long and short forms.
pub fn with_a_value() -> Vec<String> {
    let forms = |spec: &Spec| [Some(format!("--{}", spec.name)), spec.letter.map(|letter| format!("-{letter}"))];
    specs("sbatch").iter().filter(|spec| spec.needs_value).flat_map(forms).flatten().collect()
}

/// Returns the long name of an option of `program` with all its abbreviations, and its letter.
pub fn spellings(program: &str, name: &str) -> Option<(Vec<&'static str>, Option<char>)> {
    let spec = specs(program).iter().find(|spec| spec.name == name)?;
    let is_clear = |start: &&str| {
        *start == name || specs(program).iter().filter(|other| other.name.starts_with(start)).count() == 1
    };
    Some(((1..=name.len()).map(|length| &spec.name[..length]).filter(is_clear).collect(), spec.letter))
}

/// Reads options up to the first word that is not an option.
pub fn parse<'a>(program: &str, words: &'a [Word], in_script: bool) -> Vec<Given<'a>> {
    let (mut options, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let text = word.text.as_str();
        let (written, inline) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let name = written.trim_start_matches('-');
        let dashes = written.len() - name.len();
        let is_long_name = specs(program).iter().any(|spec| spec.name == name);
        let wrong = |help: String| Given { word, name: Name::Wrong(help), value: inline };
        if is_long_name && dashes != 2 && (dashes > 0 || in_script && inline.is_some()) {
            let misspelt =
                Name::Misspelt { help: format!("write `--{name}`, with two dashes"), meant: format!("--{name}") };
            options.push(Given { word, name: misspelt, value: inline });
            continue;
        }
        if dashes == 0 || !name.starts_with(|c: char| c.is_ascii_alphabetic()) || dashes > 1 && !is_literal(name) {
            break;
        }
        let mut known = |spec: Spec, inline: Option<&'a str>| {
            let value =
                if inline.is_none() && spec.needs_value { words.next().map(|word| &*word.text) } else { inline };
            Given { word, name: Name::Known(spec.name), value }
        };
        if dashes > 1 {
            let found = long(program, name);
            options.push(found.map_or_else(|name| Given { word, name, value: inline }, |spec| known(spec, inline)));
            continue;
        }
        for (at, letter) in text.char_indices().skip(1) {
            let Some(spec) = specs(program).iter().find(|spec| spec.letter == Some(letter)) else {
                options.push(wrong(format!("`{program} --help` lists the options")));
                break;
            };
            options.push(known(*spec, Some(&text[at + 1..]).filter(|rest| spec.allows_value && !rest.is_empty())));
            if spec.allows_value {
                break;
            }
        }
    }
    options
}

fn long(program: &str, name: &str) -> Result<Spec, Name> {
    let own = specs(program);
    let completions: Vec<&Spec> = own.iter().filter(|spec| spec.name.starts_with(name)).collect();
    match completions[..] {
        // `--wai` is accepted as `--wait`, because it is not ambiguous in a version of Slurm that lacks the longer
        // names.
        [shortest, ..]
            if completions.iter().all(|spec| spec.name.starts_with(shortest.name)) && completions.len() <= 2 =>
        {
            Ok(*shortest)
        }
        _ if let Some(spec) = completions.iter().find(|spec| spec.name == name) => Ok(**spec),
        [_, ..] => {
            let names: Vec<String> = completions.iter().map(|spec| format!("`--{}`", spec.name)).collect();
            Err(Name::Wrong(format!("it could be short for any of {}", names.join(", "))))
        }
        [] if program == "sbatch" && specs("srun").iter().any(|spec| spec.name == name) => {
            Err(Name::Wrong("it is an option of `srun`: put it on that line".to_owned()))
        }
        [] => Err(meant(own, name).map_or(Name::Foreign, |(meant, is_sure)| {
            let help = format!("did you mean `--{meant}`?");
            if is_sure { Name::Misspelt { help, meant: format!("--{meant}") } } else { Name::Wrong(help) }
        })),
    }
}

/// Returns the option that `name` is a misspelling of, and whether no other option could be meant. The match is
/// stricter than a suggestion needs, because it turns what may be a site's own option into an error.
fn meant(own: &[Spec], name: &str) -> Option<(&'static str, bool)> {
    let name = name.to_lowercase().replace('_', "-");
    if let Some((_, right)) = MISTAKEN.iter().find(|(wrong, _)| *wrong == name) {
        // A core is not always a CPU.
        return Some((right, !name.contains("core")));
    }
    let distances = || own.iter().map(|spec| (strsim::damerau_levenshtein(&name, spec.name), spec.name));
    let (least, nearest) = distances().min().filter(|(distance, _)| *distance <= 1 + usize::from(name.len() > 8))?;
    Some((
        nearest,
        least == 0 || least == 1 && name.len() > 4 && distances().filter(|(other, _)| *other == 1).count() == 1,
    ))
}

#[cfg(test)]
mod tests {
    use super::{Name, Word, parse, specs};

    fn read(program: &str, line: &str) -> Vec<String> {
        let words: Vec<Word> = line.split(' ').map(|text| Word { text: text.to_owned(), span: 0..0 }).collect();
        let describe = |given: super::Given| match given.name {
            Name::Known(name) => format!("{name}={}", given.value.unwrap_or_default()),
            Name::Wrong(help) | Name::Misspelt { help, .. } => help,
            Name::Foreign => "foreign".to_owned(),
        };
        parse(program, &words, false).into_iter().map(describe).collect()
    }

    #[test]
    fn options_are_read_in_every_spelling_up_to_the_command() {
        assert_eq!(
            read("srun", "-ulN2 -p gpu --part=a --time 5 --tasks=4 --exclusive --uenv=x prog -x"),
            [
                "unbuffered=",
                "label=",
                "nodes=2",
                "partition=gpu",
                "partition=a",
                "time=5",
                "tasks-per-node=4",
                "exclusive=",
                "foreign"
            ]
        );
    }

    #[test]
    fn misspellings_are_told_from_a_sites_own_options() {
        for (line, help) in [
            ("--memory=4G", "did you mean `--mem`?"),
            ("--gpu-per-node=1", "did you mean `--gpus-per-node`?"),
            ("--job_name=a", "did you mean `--job-name`?"),
            ("-nodes=2", "write `--nodes`, with two dashes"),
            ("--cpus=2", "it could be short for any of `--cpus-per-gpu`, `--cpus-per-task`"),
            ("--view=modules", "foreign"),
            ("--power-cap=200", "foreign"),
        ] {
            assert_eq!(read("sbatch", line), [help]);
        }
    }

    /// Each line holds a command, and what it printed for `--autocomplete=--`.
    #[test]
    fn every_option_that_a_real_slurm_lists_is_known() {
        let recorded = [
            include_str!("../../../tests/data/slurm-options/24.11.txt"),
            include_str!("../../../tests/data/slurm-options/26.05.txt"),
        ];
        let mut unknown = Vec::new();
        for (program, options) in recorded.iter().flat_map(|text| text.lines()).filter_map(|line| line.split_once(' '))
        {
            let is_known = |option: &&str| {
                let name = option.trim_start_matches('-').trim_end_matches('=');
                specs(program).iter().any(|spec| spec.name == name && (spec.allows_value || !option.ends_with('=')))
            };
            unknown.extend(options.split(' ').filter(|option| !is_known(option)).map(|option| (program, option)));
        }
        assert_eq!(unknown, []);
    }
}
