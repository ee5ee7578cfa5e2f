//! `runbook gpu`.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;
use serde_json::json;

use super::Exit;
use crate::diagnostic::{Diagnostic, Result};
use crate::gpu::{self, Device, Driver, Fault, Proof};
use crate::report::ReportFile;

/// List this node's GPUs and prove that each computes
#[derive(clap::Args)]
pub struct Args {
    /// Write a JSON report to this file; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,

    /// For `verify`: print the driver and its devices as one line of JSON, and compute nothing
    #[arg(long, hide = true, conflicts_with_all = ["json", "load"])]
    probe: bool,

    /// For `verify`: compile this file's kernels with NVRTC and load them on the first GPU
    #[arg(long, hide = true, value_name = "FILE", conflicts_with = "json")]
    load: Option<PathBuf>,
}

#[derive(Serialize)]
struct Tested<'a> {
    #[serde(flatten)]
    device: &'a Device,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
enum Outcome {
    Pass(Proof),
    Fail { reason: String },
}

pub fn run(args: &Args) -> Result<Exit> {
    let driver = match Driver::load() {
        Ok(driver) => driver,
        Err(fault) => {
            if fault == Fault::Stub {
                restart_without_stubs();
            }
            let reason = fault.to_string();
            write_report(args, &json!({"format": 1, "verdict": "unavailable", "reason": reason, "devices": []}))?;
            return Err(fault.into());
        }
    };
    if args.probe {
        print(&format!("{}\n", json!(driver)));
        Ok(Exit::Success)
    } else if let Some(path) = &args.load {
        load(&driver.devices[0], path)
    } else {
        test(&driver, args)
    }
}

/// Returns only if no real driver lies behind the stub. The loader reads its path once, as a process starts.
fn restart_without_stubs() {
    let (Some(path), Ok(program)) = (gpu::library_path_without_stubs(), std::env::current_exe()) else { return };
    let command = || {
        let mut command = Command::new(&program);
        command.env("LD_LIBRARY_PATH", &path);
        command
    };
    if command().args(["gpu", "--probe"]).output().is_ok_and(|probe| probe.status.success()) {
        // From `gpu` on, since a `-C` before it has taken effect already.
        #[cfg(unix)]
        let _ = std::os::unix::process::CommandExt::exec(
            command().args(std::env::args_os().skip(1).skip_while(|argument| argument != "gpu")),
        );
    }
}

fn load(device: &Device, path: &Path) -> Result<Exit> {
    let source = std::fs::read(path).map_err(|cause| Diagnostic::io("read", path, &cause))?;
    match gpu::load_kernel(device, &path.to_string_lossy(), &source) {
        Ok(()) => Ok(Exit::Success),
        // The log alone, so that it reads like any other compiler's.
        Err(Fault::Compilation(log)) => {
            let _ = writeln!(io::stderr(), "{log}");
            Ok(Exit::Failed)
        }
        Err(fault) => Err(fault.into()),
    }
}

fn test(driver: &Driver, args: &Args) -> Result<Exit> {
    let show = |text: &str| {
        if !args.json.as_ref().is_some_and(ReportFile::is_stdout) {
            print(text);
        }
    };
    show(&format!("NVIDIA driver {}, for CUDA up to {}\n", driver.version, driver.cuda));
    let mut devices = Vec::new();
    for device in &driver.devices {
        show(&describe_device(device));
        let outcome = match gpu::prove(device) {
            Ok(proof) => {
                show(&describe_proof(&proof));
                Outcome::Pass(proof)
            }
            Err(fault) => {
                let error = Diagnostic::from(fault);
                let reason = error.message.clone();
                Diagnostic { message: format!("GPU {}: {reason}", device.index), ..error }.print();
                Outcome::Fail { reason }
            }
        };
        devices.push(Tested { device, outcome });
    }
    let passed = devices.iter().all(|tested| matches!(tested.outcome, Outcome::Pass(_)));
    let (verdict, exit) = if passed { ("pass", Exit::Success) } else { ("fail", Exit::Failed) };
    let json =
        json!({"format": 1, "verdict": verdict, "driver": driver.version, "cuda": driver.cuda, "devices": devices});
    write_report(args, &json)?;
    Ok(exit)
}

fn describe_device(device: &Device) -> String {
    let rows = [
        ("compute capability", device.compute_capability.clone()),
        ("memory", format!("{} MiB", device.memory_mib)),
        ("compute mode", device.compute_mode.to_string()),
    ];
    format!("\nGPU {}: {}\n{}", device.index, device.name, table(&rows))
}

fn describe_proof(proof: &Proof) -> String {
    table(&[
        ("kernel", format!("correct in {} threads", proof.kernel_threads)),
        ("matrix product", format!("correct at {0} x {0}", proof.matrix_size)),
        ("copies", format!("correct at {} MiB", proof.copy_mib)),
        ("host to device", format!("{:.1} GB/s", proof.host_to_device)),
        ("device to host", format!("{:.1} GB/s", proof.device_to_host)),
        ("on the device", format!("{:.1} GB/s, read and written", proof.on_device)),
    ])
}

fn table(rows: &[(&str, String)]) -> String {
    rows.iter().fold(String::new(), |mut text, (label, value)| {
        let _ = writeln!(text, "  {label:<20}{value}");
        text
    })
}

fn write_report(args: &Args, json: &serde_json::Value) -> Result<()> {
    args.json.iter().try_for_each(|file| file.write(&format!("{json:#}\n")))
}

/// A reader that has gone, as `head` does, is no fault of the GPU's.
fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}
