//! The programs by which a line with no prompt and no label is known to be a command.

use crate::names::{is_in, last_part};
use crate::scheduler::WORDS;
use crate::scheduler::words::is_scheduler_command;

const COMMON: &str = "apptainer awk bash cat cc cd chmod cmake conda cp curl echo export g++ gcc gfortran git grep \
    ln ls make mkdir ml module mpicc mpicxx mpiexec mpif90 mpirun mv nvcc nvidia-smi pip pip3 python python3 rm \
    rsync scp sed singularity source ssh sudo tar ulimit wget which";

/// Programs that commonly stand after a `|`.
const FILTERS: &str = "awk bash cat column cut egrep grep head jq less more sed sh sort tail tee tr uniq wc xargs";

pub fn is_common(program: &str) -> bool {
    program.starts_with("./") || is_in(COMMON, last_part(program)) || is_scheduler_command(program)
}

pub fn is_filter(program: &str) -> bool {
    is_in(FILTERS, program)
}

/// The well-known command that `name` is one typo away from. Short names are all close to each other.
pub fn misspelt(name: &str) -> Option<&'static str> {
    let of_schedulers =
        WORDS.iter().flat_map(|words| words.job_commands.iter().chain(words.listing_commands).chain(words.id_commands));
    let known = COMMON.split(' ').chain(of_schedulers.copied()).filter(|known| known.len() > 5 && !is_common(name));
    known.into_iter().find(|known| {
        strsim::damerau_levenshtein(known, name) == 1 && !name.starts_with(known) && !name.ends_with(known)
    })
}
