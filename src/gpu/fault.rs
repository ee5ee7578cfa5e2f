//! Why a GPU cannot be used, in words for the person who must fix it.

use std::ffi::CStr;

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUresult};

use crate::diagnostic::Diagnostic;
use crate::scheduler::{ON_A_GPU, WORDS};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("no NVIDIA driver: libcuda.so.1 cannot be loaded on this machine")]
    NoDriver,
    #[error("the libcuda.so that was found is the CUDA toolkit's stub, not an NVIDIA driver")]
    Stub,
    #[error("the NVIDIA driver is too old: it supports CUDA {0}, and runbook needs 11.0")]
    TooOld(String),
    #[error("the library {library} is damaged or too old: it lacks {symbol}")]
    MissingSymbol { library: &'static str, symbol: &'static str },
    #[error("the NVIDIA driver's library and its kernel module do not match")]
    Mismatch,
    #[error("the NVIDIA driver finds no GPU")]
    NoDevice,
    #[error("no GPU is visible, because CUDA_VISIBLE_DEVICES is {0:?}")]
    Hidden(String),
    #[error("the GPU is busy: it is in exclusive mode, and another process holds it")]
    Busy,
    #[error("the GPU's compute mode prohibits all use")]
    Prohibited,
    #[error("the GPU has too little free memory")]
    OutOfMemory,
    #[error("{0} gave a wrong result")]
    WrongResult(&'static str),
    #[error("no NVRTC: libnvrtc.so cannot be loaded")]
    NoCompiler,
    #[error("the kernel does not compile\n{0}")]
    Compilation(String),
    #[error("the NVIDIA driver reports {0}")]
    Other(String),
}

impl From<DriverError> for Fault {
    fn from(error: DriverError) -> Self {
        match error.0 {
            CUresult::CUDA_ERROR_STUB_LIBRARY => Self::Stub,
            CUresult::CUDA_ERROR_SYSTEM_DRIVER_MISMATCH | CUresult::CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => {
                Self::Mismatch
            }
            CUresult::CUDA_ERROR_NO_DEVICE => Self::no_device(),
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Self::OutOfMemory,
            code => Self::Other(match name(code) {
                Some(name) => format!("error {}, {name}", code as u32),
                None => format!("error {}", code as u32),
            }),
        }
    }
}

fn name(code: CUresult) -> Option<String> {
    require(&["cuGetErrorName"]).ok()?;
    let mut name = std::ptr::null();
    // SAFETY: the symbol exists, and the driver only writes the pointer.
    unsafe { sys::cuGetErrorName(code, &raw mut name) }.result().ok()?;
    // SAFETY: a pointer that is not null points to one of the driver's constant strings.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned())
}

impl Fault {
    pub(super) fn no_device() -> Self {
        match std::env::var("CUDA_VISIBLE_DEVICES") {
            // A list that starts with the first GPU hides nothing that would have been found.
            Ok(visible) if visible.split(',').next() != Some("0") => Self::Hidden(visible),
            _ => Self::NoDevice,
        }
    }

    fn help(&self) -> String {
        let is_in_a_job = WORDS.iter().any(|words| std::env::var_os(words.job_variable).is_some());
        let help = match self {
            Self::NoDriver | Self::NoDevice | Self::Hidden(_) if is_in_a_job => {
                "check that this job asked for a GPU, and that its node has one with a working driver"
            }
            Self::NoDriver | Self::NoDevice | Self::Hidden(_) => {
                &format!("on a cluster, ask the scheduler for a GPU: `{ON_A_GPU} runbook gpu`")
            }
            Self::Stub => {
                "stubs are for linking only: take the `stubs` directory off LD_LIBRARY_PATH, and use a GPU node"
            }
            Self::TooOld(_) => "driver 450 or later is needed",
            Self::MissingSymbol { .. } => "see which copy LD_LIBRARY_PATH leads to",
            Self::Mismatch => {
                "a node needs a reboot after a driver update; or LD_LIBRARY_PATH leads to another libcuda"
            }
            Self::Busy | Self::OutOfMemory => "`nvidia-smi` lists the processes that use it",
            Self::Prohibited => "an administrator sets the mode, with `nvidia-smi --compute-mode`",
            Self::WrongResult(_) => "take the GPU out of service, and look at `nvidia-smi --query --display=ECC`",
            Self::NoCompiler => "load the CUDA toolkit's module, or put its lib64 directory on LD_LIBRARY_PATH",
            Self::Compilation(_) => "NVRTC compiles device code only, with none of the host's headers",
            Self::Other(_) => "`nvidia-smi` and the kernel's log may say more",
        };
        help.to_owned()
    }
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        Self::error(fault.to_string()).help(fault.help())
    }
}

/// cudarc panics at a missing library or function, so each is looked up here before its first call.
pub(super) fn require(symbols: &[&'static str]) -> Result<(), Fault> {
    // SAFETY: loading the driver runs its initialisers, as in any CUDA program.
    let library = unsafe { sys::is_culib_present().then(|| sys::culib()) }.ok_or(Fault::NoDriver)?;
    // SAFETY: the address is not used.
    match symbols.iter().find(|symbol| unsafe { library.get::<*const ()>(symbol.as_bytes()) }.is_err()) {
        Some(symbol) => Err(Fault::MissingSymbol { library: "libcuda", symbol }),
        None => Ok(()),
    }
}
