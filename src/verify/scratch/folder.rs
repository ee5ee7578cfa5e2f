//! Makes and removes a run's folder: by the login node's shell, or directly where that shell would add nothing.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::shell::quote;
use crate::verify::{Access, Stop};

const DEFAULT_WORKDIR: &str = ".runbook-scratch";
/// The file that marks a folder as kept after a failure.
const KEPT: &str = "kept";

pub struct Made {
    pub folder: String,
    pub real_home: String,
    pub host: String,
}

pub fn default_workdir() -> PathBuf {
    std::env::home_dir().unwrap_or_else(std::env::temp_dir).join(DEFAULT_WORKDIR)
}

pub fn this_host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// No profile, `setup` or variable has a say in where the folder goes.
fn is_direct(access: &Access) -> bool {
    access.cluster.is_inherited() && access.cluster.setup.is_none() && access.cluster.workdir.is_none()
}

/// Only its owner may read it, and it holds an empty `home`.
pub fn make(access: &Access, name: &str) -> Result<Made, Stop> {
    let workdir = access.cluster.workdir.clone().unwrap_or_else(|| format!("~/{DEFAULT_WORKDIR}"));
    let refusal = |cause: &str| Stop::Unavailable(format!("cannot make a scratch home in {workdir}: {cause}"));
    if is_direct(access) {
        return make_directly(name).map_err(|cause| refusal(&cause.to_string()));
    }
    let expanding = workdir.strip_prefix('~').map_or(workdir.clone(), |rest| format!("$HOME{rest}"));
    let reply = access.on_host(&format!(
        r#"set -u; cd; umask 077; folder="{expanding}"/{name}
        mkdir -p "$folder/home" && cd -P "$folder" && printf '%s\n' "$PWD" "$HOME" "$HOSTNAME""#
    ))?;
    match reply.text.lines().collect::<Vec<_>>()[..] {
        [.., folder, real_home, host] if reply.status == 0 => {
            Ok(Made { folder: folder.to_owned(), real_home: real_home.to_owned(), host: host.to_owned() })
        }
        _ => Err(refusal(reply.text.trim())),
    }
}

fn make_directly(name: &str) -> io::Result<Made> {
    let workdir = default_workdir();
    DirBuilder::new().recursive(true).mode(0o700).create(workdir.join(name).join("home"))?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let real_home = text(workdir.parent().unwrap_or(&workdir));
    Ok(Made { folder: text(&workdir.join(name).canonicalize()?), real_home, host: this_host() })
}

/// Keeps or removes `folder`, and removes the one that was kept from an earlier failure of the same part.
pub fn close(access: &Access, folder: &str, keep: bool) -> Result<(), Stop> {
    // The shell also gets rid of what a guide has made read-only.
    if is_direct(access) && close_directly(Path::new(folder), keep).is_ok() {
        return Ok(());
    }
    let last = if keep { &format!(r#": > "$folder/{KEPT}""#) } else { r#"remove "$folder""# };
    let script = format!(
        r#"folder={}
        remove() {{ rm -rf "$1" || {{ chmod -R u+rwx "$1"; rm -rf "$1"; }}; }}
        for old in "${{folder%.*}}".*; do [[ -e $old/{KEPT} ]] && remove "$old"; done
        {last}"#,
        quote(folder)
    );
    access.on_host(&script).map(drop)
}

fn close_directly(folder: &Path, keep: bool) -> io::Result<()> {
    for entry in fs::read_dir(folder.with_file_name(""))? {
        let old = entry?.path();
        if old.file_stem() == folder.file_stem() && old.join(KEPT).exists() {
            // The mark goes last, so that the shell can still find a folder that resists.
            fs::remove_dir_all(old.join("home"))?;
            fs::remove_dir_all(old)?;
        }
    }
    if keep { fs::write(folder.join(KEPT), "") } else { fs::remove_dir_all(folder) }
}
