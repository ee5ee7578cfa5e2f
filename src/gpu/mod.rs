//! All use of the CUDA driver: which GPUs this process can see, and whether they compute.
//!
//! The driver is loaded at run time, so one binary runs with or without it. Only `runbook gpu` uses this module.
//! `verify` starts that command in the guide's shell, because the allocation and the modules are there.

#![expect(unsafe_code, reason = "the CUDA driver and NVRTC are C libraries")]

mod context;
mod driver;
mod fault;
mod nvrtc;
mod proof;

pub use driver::{Device, Driver, library_path_without_stubs};
pub use fault::Fault;
pub use nvrtc::load_kernel;
pub use proof::{Proof, prove};
