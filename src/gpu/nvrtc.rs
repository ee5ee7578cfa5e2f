//! Compiles CUDA kernels with NVRTC and loads them on a GPU. Nothing is launched.

use std::ffi::{CStr, CString};
use std::path::Path;

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;

use super::context::Context;
use super::{Device, Fault};

const FUNCTIONS: &[&str] = &[
    "nvrtcCreateProgram",
    "nvrtcCompileProgram",
    "nvrtcGetProgramLogSize",
    "nvrtcGetProgramLog",
    "nvrtcGetCUBINSize",
    "nvrtcGetCUBIN",
    "nvrtcDestroyProgram",
];

/// `name` is what the compiler calls the source until a `#line` directive says otherwise.
pub fn load_kernel(device: &Device, name: &str, source: &[u8]) -> Result<(), Fault> {
    require_compiler()?;
    let text = |bytes: &[u8]| CString::new(bytes).map_err(|_| Fault::Compilation(format!("{name}: holds a zero byte")));
    let (source, name) = (text(source)?, text(name.as_bytes())?);
    let cubin = Program::new(&source, &name)?.compile(&options(device))?;
    // SAFETY: the image is all that NVRTC made.
    unsafe { Context::open(device)?.load(&cubin) }.map(drop)
}

/// Checks that NVRTC is there, because cudarc panics at a missing library or function.
fn require_compiler() -> Result<(), Fault> {
    // SAFETY: loading NVRTC runs its initialisers, as in any program that links it.
    let library = unsafe { sys::is_culib_present().then(|| sys::culib()) }.ok_or(Fault::NoCompiler)?;
    // SAFETY: the address is not used.
    match FUNCTIONS.iter().find(|symbol| unsafe { library.get::<*const ()>(symbol.as_bytes()) }.is_err()) {
        Some(symbol) => Err(Fault::MissingSymbol { library: "libnvrtc", symbol }),
        None => Ok(()),
    }
}

fn options(device: &Device) -> Vec<String> {
    // Ask for machine code, because a driver that is older than the toolkit would refuse PTX.
    let mut options = vec![format!("--gpu-architecture=sm_{}", device.compute_capability.replace('.', ""))];
    options.push("--include-path=.".to_owned());
    if let Some(toolkit) = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"].into_iter().find_map(std::env::var_os) {
        let directories = ["include", "include/cccl"].map(|directory| Path::new(&toolkit).join(directory));
        options.extend(directories.iter().map(|directory| format!("--include-path={}", directory.display())));
    }
    options
}

struct Program(sys::nvrtcProgram);

impl Program {
    fn new(source: &CStr, name: &CStr) -> Result<Self, Fault> {
        Ok(Self(result::create_program(source, Some(name))?))
    }

    fn compile(&self, options: &[String]) -> Result<Vec<u8>, Fault> {
        // SAFETY: the program exists until `self` is dropped.
        if let Err(error) = unsafe { result::compile_program(self.0, options) } {
            // SAFETY: as above.
            let log: Vec<u8> = unsafe { result::get_program_log(self.0) }?.iter().map(|&byte| byte as u8).collect();
            return Err(match String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']) {
                "" => error.into(),
                log => Fault::Compilation(log.to_owned()),
            });
        }
        let mut size = 0;
        // SAFETY: the program has been compiled, and NVRTC only writes the size.
        unsafe { sys::nvrtcGetCUBINSize(self.0, &raw mut size) }.result()?;
        let mut cubin = vec![0_u8; size];
        // SAFETY: the buffer has the size that NVRTC asked for.
        unsafe { sys::nvrtcGetCUBIN(self.0, cubin.as_mut_ptr().cast()) }.result()?;
        if cubin.is_empty() { Err(Fault::Compilation("NVRTC made no machine code".to_owned())) } else { Ok(cubin) }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: created once, and not used again.
        let _ = unsafe { result::destroy_program(self.0) };
    }
}

impl From<NvrtcError> for Fault {
    fn from(error: NvrtcError) -> Self {
        Self::Compilation(format!("NVRTC reports error {}", error.0 as u32))
    }
}
