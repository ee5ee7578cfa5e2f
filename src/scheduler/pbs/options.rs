//! The options of `qsub`, in Torque, OpenPBS and PBS Pro together.

use crate::scheduler::interface::request::{Given, Name, Request, Word};

pub const WITH_VALUE: &str = "aAbcCdDeFjJkKlLmMNoPpqrRStTuvwW";
const WITHOUT_VALUE: &str = "EfGhiInVxXz";

/// The built-in resources that pages use. A site may define any more.
const RESOURCES: [&str; 21] = [
    "arch",
    "cput",
    "feature",
    "file",
    "gpus",
    "host",
    "mem",
    "mpiprocs",
    "ncpus",
    "ngpus",
    "nodect",
    "nodes",
    "ompthreads",
    "place",
    "pmem",
    "ppn",
    "procs",
    "pvmem",
    "select",
    "vmem",
    "walltime",
];

/// One `name=value` or bare word in a `-l` list.
pub struct Resource<'a> {
    pub word: &'a Word,
    pub name: &'a str,
    pub value: Option<&'a str>,
}

/// Reads options up to the first word that is not an option. For `-l`, the result points at the resource list.
pub fn parse(words: &[Word]) -> Vec<Given<'_>> {
    let (mut options, mut words) = (Vec::new(), words.iter());
    let find = |letters: &'static str, letter| letters.find(letter).map(|at| &letters[at..=at]);
    while let Some(word) = words.next().filter(|word| word.text.starts_with('-') && word.text != "--") {
        for (at, letter) in word.text.char_indices().skip(1) {
            if let Some(name) = find(WITHOUT_VALUE, letter) {
                options.push(Given { word, name: Name::Known(name), value: None });
                continue;
            }
            if let Some(name) = find(WITH_VALUE, letter) {
                let inline = Some((word, &word.text[at + 1..])).filter(|(_, rest)| !rest.is_empty());
                let found = inline.or_else(|| words.next().map(|next| (next, &*next.text)));
                let word = found.filter(|_| name == "l").map_or(word, |(list, _)| list);
                options.push(Given { word, name: Name::Known(name), value: found.map(|(_, value)| value) });
            } else if ["--version", "--help", "--about"].contains(&&*word.text) {
                options.push(Given { word, name: Name::Known("version"), value: None });
            } else if letter.is_ascii_alphabetic() || letter == '-' {
                options.push(Given { word, name: Name::Wrong("`man qsub` lists the options".to_owned()), value: None });
            }
            break;
        }
    }
    options
}

/// Splits the `-l` lists into resources. For example, `select=2:ncpus=4,walltime=1:00:00` has three.
pub fn resources<'a>(request: &Request<'a>) -> Vec<Resource<'a>> {
    let mut resources = Vec::new();
    for given in request.options.iter().filter(|given| given.name == Name::Known("l")) {
        for item in given.value.unwrap_or_default().split(',') {
            let has_chunks = item.starts_with("select=") || item.starts_with("nodes=");
            resources.extend(item.split(|c| has_chunks && ":+".contains(c)).map(|part| {
                let (name, value) = part.split_once('=').map_or((part, None), |(name, value)| (name, Some(value)));
                Resource { word: given.word, name, value }
            }));
        }
    }
    resources
}

/// Returns the built-in resource that `name` is probably a misspelling of.
pub fn meant_resource(name: &str) -> Option<&'static str> {
    // Each of these is a real resource in some version of PBS, although it differs from another by only one letter.
    const ALSO_KNOWN: [&str; 7] = ["pcput", "nmics", "mics", "vnode", "tpn", "dmem", "hosts"];
    match name {
        _ if RESOURCES.contains(&name) || ALSO_KNOWN.contains(&name) => None,
        "time" | "wall" => Some("walltime"),
        "memory" => Some("mem"),
        // Short names are not compared, because sites give their own kinds of memory names such as `smem`.
        _ => RESOURCES.into_iter().find(|known| known.len() > 4 && strsim::damerau_levenshtein(name, known) == 1),
    }
}

/// Reads a time in the form `[[hours:]minutes:]seconds`. Torque also allows days before the hours.
pub fn seconds(time: &str) -> Option<u64> {
    let parts: Vec<u32> = time.rsplit(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    (parts.len() <= 4)
        .then(|| parts.iter().zip([1, 60, 3600, 86_400]).map(|(part, unit)| u64::from(*part) * unit).sum())
}
