//! The guides in `runbooks/`, their committed records, and `runbook gpu`.

mod checkout;
mod driver_faults;
mod faults;
#[path = "../project/mod.rs"]
mod project;
mod real_gpu;
mod records;
mod verified;
