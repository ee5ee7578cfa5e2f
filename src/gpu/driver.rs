//! Loads the driver and lists its devices. It opens no context, so it is quick, and works on a busy GPU.

use super::fault::require;
use std::ffi::{CStr, OsString, c_int};
use std::fmt;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use cudarc::driver::{DriverError, result};
use serde::Serialize;

use super::Fault;

/// CUDA 11.0, in the driver's numbering.
const OLDEST_CUDA: c_int = 11_000;

#[derive(Debug, Serialize)]
pub struct Driver {
    #[serde(rename = "driver")]
    pub version: String,
    /// The newest CUDA that the driver supports.
    pub cuda: String,
    pub devices: Vec<Device>,
}

#[derive(Debug, Serialize)]
pub struct Device {
    pub index: c_int,
    pub name: String,
    pub compute_capability: String,
    pub memory_mib: usize,
    pub compute_mode: ComputeMode,
    #[serde(skip)]
    pub(super) handle: sys::CUdevice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ComputeMode {
    Default,
    Exclusive,
    Prohibited,
}

impl fmt::Display for ComputeMode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl Driver {
    /// Succeeds only with at least one device.
    pub fn load() -> Result<Self, Fault> {
        require(&["cuInit"])?;
        result::init()?;

        require(&["cuDriverGetVersion"])?;
        let mut number = 0;
        // SAFETY: the driver only writes the number.
        unsafe { sys::cuDriverGetVersion(&raw mut number) }.result()?;
        let cuda = format!("{}.{}", number / 1000, number % 1000 / 10);
        if number < OLDEST_CUDA {
            return Err(Fault::TooOld(cuda));
        }

        require(&[
            "cuDeviceGetCount",
            "cuDeviceGet",
            "cuDeviceGetName",
            "cuDeviceGetAttribute",
            "cuDeviceTotalMem_v2",
        ])?;
        let devices = (0..result::device::get_count()?).map(Device::query).collect::<Result<Vec<_>, _>>()?;
        if devices.is_empty() {
            return Err(Fault::no_device());
        }
        Ok(Self { version: version().unwrap_or_else(|| "unknown".to_owned()), cuda, devices })
    }
}

/// The driver has no call for its version, so it is read from the kernel module. In a container, the library's file
/// name still shows it.
fn version() -> Option<String> {
    let module = std::fs::read_to_string("/sys/module/nvidia/version").ok();
    module.map(|text| text.trim().to_owned()).or_else(|| {
        let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
        let mut suffixes = maps.lines().filter_map(|line| Some(line.rsplit_once("/libcuda.so.")?.1));
        suffixes.find(|suffix| suffix.contains('.')).map(str::to_owned)
    })
}

impl Device {
    fn query(index: c_int) -> Result<Self, DriverError> {
        let handle = result::device::get(index)?;
        // SAFETY: the handle is the driver's own.
        let attribute = |attribute| unsafe { result::device::get_attribute(handle, attribute) };
        // SAFETY: as above.
        let memory = unsafe { result::device::total_mem(handle) }?;
        let mut name = [0_u8; 256];
        // SAFETY: the driver is told a length that leaves the last zero in place.
        unsafe { sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, handle) }.result()?;
        Ok(Self {
            index,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
            compute_capability: format!(
                "{}.{}",
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?
            ),
            memory_mib: memory >> 20,
            compute_mode: match attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)? {
                0 => ComputeMode::Default,
                2 => ComputeMode::Prohibited,
                _ => ComputeMode::Exclusive,
            },
            handle,
        })
    }
}

/// `LD_LIBRARY_PATH` without its stubs, if it has any.
///
/// Programs load `libcuda.so.1`, but cudarc tries `libcuda.so` first. A toolkit's `stubs` directory has only
/// `libcuda.so`. It would hide the driver from runbook, although CUDA programs in the same shell work.
pub fn library_path_without_stubs() -> Option<OsString> {
    let path = std::env::var_os("LD_LIBRARY_PATH")?;
    let (stubs, others): (Vec<_>, Vec<_>) = std::env::split_paths(&path)
        .partition(|directory| directory.join("libcuda.so").exists() && !directory.join("libcuda.so.1").exists());
    if stubs.is_empty() { None } else { std::env::join_paths(others).ok() }
}
