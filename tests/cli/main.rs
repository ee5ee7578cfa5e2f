//! `verify`, `status` and `init`, through the real binary, on real shells and daemons.

mod circles;
mod cluster;
mod containers;
mod discovery;
mod disk;
mod errors;
mod faults;
mod fleet;
mod forge;
mod formats;
mod inside;
mod interrupted;
mod jobs;
mod layers;
mod limits;
mod manual;
mod modules;
mod nested;
mod nightly;
mod programs;
#[path = "../project/mod.rs"]
mod project;
mod questions;
mod records;
mod retries;
mod schedulers;
mod secrets;
mod signals;
mod ssh;
mod steps;
mod two_runs;
mod update;
mod visit;
mod warnings_shown;
mod watch;
mod week;
