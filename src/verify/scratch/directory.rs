//! Makes and removes a run's directory. This is done in the login node's shell, because a profile or `setup` may say
//! where it goes.

use crate::shell::{quote, script};
use crate::verify::account::Account;
use crate::verify::{Access, Stop, kit};

pub const DEFAULT_WORKDIR: &str = ".runbook-scratch";
/// The file that marks a directory as kept after a failure.
const KEPT: &str = "kept";

pub struct Made {
    pub directory: String,
    pub real_home: String,
    pub host: String,
}

/// Makes the run's directory, with a new `home` in it. Only its owner may read it.
pub fn make(access: &Access, name: &str) -> Result<Made, Stop> {
    let workdir = access.cluster.workdir.clone().unwrap_or_else(|| format!("~/{DEFAULT_WORKDIR}"));
    let refusal = |cause: &str| Stop::Unavailable(format!("cannot make a scratch home in {workdir}: {cause}"));
    let expanding = workdir.strip_prefix('~').map_or(workdir.clone(), |rest| format!("$HOME{rest}"));
    let reply = access.on_host(&format!(
        r#"set -u; cd; directory="{expanding}"/{name}
        {{ {}; }} && cd -P "$directory" && printf '%s\n' "$PWD" "$HOME" "$HOSTNAME""#,
        Account::new_home()
    ))?;
    match reply.text.lines().collect::<Vec<_>>()[..] {
        [.., directory, real_home, host] if reply.status == 0 => {
            Ok(Made { directory: directory.to_owned(), real_home: real_home.to_owned(), host: host.to_owned() })
        }
        _ => Err(refusal(reply.text.trim())),
    }
}

/// Keeps or removes `directory`, and removes the one that was kept from an earlier failure of the same part.
pub fn close(access: &Access, directory: &str, keep: bool) -> Result<(), Stop> {
    let last = if keep { &format!(r#": > "$directory/{KEPT}""#) } else { r#"remove "$directory""# };
    let script = format!(
        r#"directory={}
        {}
        for old in "${{directory%.*}}".*; do [[ -e $old/{KEPT} ]] && remove "$old"; done
        {last}"#,
        quote(directory),
        kit::remove()
    );
    access.on_host(&script).map(drop)
}

/// A script that ends the processes which a run has left behind.
pub fn end_processes(run: &str, session: Option<u32>) -> String {
    let session = session.map(|id| id.to_string()).unwrap_or_default();
    script(include_str!("end_processes.bash"), &[("run", run), ("session", &session)])
}
