//! The question for a cluster's module system, and the reading of its reply.

use super::{Catalogue, environment_modules, gather, lmod};
use crate::scheduler::{Unreadable, frame};

/// A bash script that prints all modules. It must run in a subshell, after a login.
pub fn question() -> String {
    let lua = include_str!("spider.lua").lines().map(str::trim).filter(|line| !line.starts_with("--"));
    frame::run(include_str!("list.bash"), [lua.collect::<Vec<_>>().join("\n")])
}

/// Reads what [`question`] printed, given its exit code. `clean` takes the secrets out of a modulefile's text.
///
/// The catalogue is never empty: a file system that is not mounted would look the same.
pub fn read(status: i32, reply: &str, clean: &dyn Fn(&str) -> String) -> Result<Catalogue, String> {
    let failed = |cause: &str| format!("cannot list the modules: {}", clean(cause));
    if status != 0 {
        // Lua ends its message with a trace of the calls.
        let said = reply.split("stack traceback:").next().unwrap_or_default();
        return Err(failed(said.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or("no answer")));
    }
    let body = frame::read(status, reply).map_err(|_| failed("the reply was cut short, or changed on its way"))?;
    let files = match body.lines().next() {
        Some("~lmod") => lmod::modulefiles(body),
        Some("~environment-modules") => environment_modules::modulefiles(body),
        _ => Err(body),
    };
    let files = files.map_err(|part| failed(&Unreadable::reply_of("module", part).0))?;
    Some(gather::catalogue(files, clean)).filter(|found| !found.is_empty()).ok_or_else(|| failed("there are none"))
}
