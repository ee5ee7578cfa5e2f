//! The scratch home that one part of a guide runs in, on the cluster's login node.

use super::ledger::Ledger;
use super::{Access, Stop};
use crate::config::Home;
use crate::names::last_part;
use crate::shell::{quote, without_comments};

pub const DEFAULT_WORKDIR: &str = ".runbook-scratch";

pub struct Scratch {
    /// Marks the run's processes.
    pub run: String,
    /// Holds the home, and beside it runbook's own files.
    pub folder: String,
    pub home: String,
    pub real_home: String,
    /// The machine that made it.
    pub host: String,
    pub ledger: Ledger,
}

impl Scratch {
    /// Of the homes made with the same `page` and `key`, only the last that failed is kept.
    pub fn make(access: &Access, page: &str, key: &str) -> Result<Self, Stop> {
        let run = format!("{:010x}", fastrand::u64(..1 << 40));
        let stem = last_part(page).split('.').next().unwrap_or_default();
        let stem: String = stem.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(24).collect();
        let identity = format!("{}\n{page}\n{}\n{key}", access.config.root.display(), access.cluster.name);
        let name = format!("{stem}-{}.{run}", &blake3::hash(identity.as_bytes()).to_hex()[..6]);
        let workdir = access.cluster.workdir.clone().unwrap_or_else(|| format!("~/{DEFAULT_WORKDIR}"));
        let workdir = workdir.strip_prefix('~').map_or(workdir.clone(), |rest| format!("$HOME{rest}"));
        let reply = access.on_host(&format!(
            r#"set -u; cd; umask 077; folder="{workdir}"/{name}
            mkdir -p "$folder/home" && cd -P "$folder" && printf '%s\n' "$PWD" "$HOME" "$HOSTNAME""#
        ))?;
        match reply.text.lines().collect::<Vec<_>>()[..] {
            [.., folder, real_home, host] if reply.status == 0 => Ok(Self {
                ledger: Ledger::open(access, &run, folder),
                run,
                home: if access.cluster.home == Home::Real { real_home.to_owned() } else { format!("{folder}/home") },
                folder: folder.to_owned(),
                real_home: real_home.to_owned(),
                host: host.to_owned(),
            }),
            _ => Err(Stop::Unavailable(format!("cannot make a scratch home in {workdir}: {}", reply.text.trim()))),
        }
    }

    /// Whether `path` is in this run's own folder, which nothing else writes to.
    pub fn holds(&self, path: &str) -> bool {
        std::path::Path::new(path).starts_with(&self.folder)
    }

    /// Whether `path` is in the scratch folder of another run, beside this one.
    pub fn is_another_runs(&self, path: &str) -> bool {
        let beside =
            std::path::Path::new(path).strip_prefix(std::path::Path::new(&self.folder).with_file_name("")).ok();
        let run = beside.and_then(|rest| rest.iter().next()?.to_str()?.rsplit_once('.')).map(|(_, run)| run);
        run.is_some_and(|run| {
            run != self.run && run.len() == self.run.len() && run.chars().all(|c| c.is_ascii_hexdigit())
        })
    }

    /// Ends what is left of the run's processes, in `session` or anywhere.
    pub fn end_processes(&self, access: &Access, session: Option<u32>) -> Result<(), Stop> {
        access.on_host(&end_processes(&self.run, session)).map(drop)
    }

    /// Keeps or removes the home.
    pub fn close(&self, access: &Access, keep: bool) -> Result<(), Stop> {
        access.on_host(&remove(&self.folder, keep)).map(drop)
    }
}

pub fn end_processes(run: &str, session: Option<u32>) -> String {
    let session = session.map(|id| id.to_string()).unwrap_or_default();
    format!("run={} session={session}\n{}", quote(run), without_comments(include_str!("end_processes.bash")))
}

/// Also removes the home that was kept from an earlier failure of the same part.
pub fn remove(folder: &str, keep: bool) -> String {
    let last = if keep { r#": > "$folder/kept""# } else { r#"remove "$folder""# };
    format!(
        r#"folder={}
        remove() {{ rm -rf "$1" || {{ chmod -R u+rwx "$1"; rm -rf "$1"; }}; }}
        for old in "${{folder%.*}}".*; do [[ -e $old/kept ]] && remove "$old"; done
        {last}"#,
        quote(folder)
    )
}
