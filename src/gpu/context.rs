//! A context on one GPU and the memory in it, freed when dropped.
//!
//! cudarc's safe layer calls functions that older drivers lack, and panics there. These calls all exist in CUDA 11.0.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result};

use super::driver::ComputeMode;
use super::fault::require;
use super::{Device, Fault};

const THREADS_PER_BLOCK: u32 = 256;

const FUNCTIONS: &[&str] = &[
    "cuDevicePrimaryCtxRetain",
    "cuDevicePrimaryCtxRelease_v2",
    "cuCtxSetCurrent",
    "cuCtxSynchronize",
    "cuMemGetInfo_v2",
    "cuMemAlloc_v2",
    "cuMemFree_v2",
    "cuMemHostAlloc",
    "cuMemFreeHost",
    "cuMemcpyHtoD_v2",
    "cuMemcpyDtoH_v2",
    "cuMemcpyDtoD_v2",
    "cuModuleLoadData",
    "cuModuleGetFunction",
    "cuLaunchKernel",
];

/// A CUDA context, which is current on the thread that opened it. Only one may be open at a time.
pub struct Context {
    device: sys::CUdevice,
    this_thread: PhantomData<*const ()>,
}

impl Context {
    pub fn open(device: &Device) -> Result<Self, Fault> {
        require(FUNCTIONS)?;
        // SAFETY: the handle is the driver's own.
        let handle = unsafe { result::primary_ctx::retain(device.handle) }.map_err(|error| refusal(device, error))?;
        let context = Self { device: device.handle, this_thread: PhantomData };
        // SAFETY: the context was just retained.
        unsafe { result::ctx::set_current(handle) }?;
        Ok(context)
    }

    pub fn free_bytes(&self) -> Result<usize, Fault> {
        Ok(result::mem_get_info()?.0)
    }

    pub fn synchronize(&self) -> Result<(), Fault> {
        Ok(result::ctx::synchronize()?)
    }

    pub fn device_words(&self, length: usize) -> Result<DeviceWords<'_>, Fault> {
        // SAFETY: this context is current, and device memory is only ever read as plain words.
        let address = unsafe { result::malloc_sync(length * size_of::<u32>()) }?;
        Ok(DeviceWords { address, length, context: PhantomData })
    }

    pub fn pinned_words(&self, length: usize) -> Result<PinnedWords<'_>, Fault> {
        // SAFETY: this context is current.
        let start = unsafe { result::malloc_host(length * size_of::<u32>(), 0) }?.cast::<u32>();
        // SAFETY: the allocation is aligned to a page, and this long.
        unsafe { start.write_bytes(0, length) };
        Ok(PinnedWords { start, length, context: PhantomData })
    }

    /// The module lasts as long as the context.
    ///
    /// # Safety
    /// `image` must be a whole cubin, or PTX that ends in a zero byte: the driver is not told its length.
    pub unsafe fn load(&self, image: &[u8]) -> Result<sys::CUmodule, Fault> {
        // SAFETY: see above.
        Ok(unsafe { result::module::load_data(image.as_ptr().cast()) }?)
    }

    /// Runs a kernel with at least `threads` threads, and waits for it.
    ///
    /// # Safety
    /// `module` must be loaded in this context. The kernel must take these buffers, then `size`, and stay in bounds.
    pub unsafe fn launch(
        &self,
        module: sys::CUmodule,
        kernel: &CStr,
        threads: u32,
        buffers: &[&DeviceWords],
        size: u32,
    ) -> Result<(), Fault> {
        let addresses = buffers.iter().map(|buffer| (&raw const buffer.address).cast::<c_void>());
        let mut arguments: Vec<_> = addresses.chain([(&raw const size).cast()]).map(<*const _>::cast_mut).collect();
        let (grid, block) = ((threads.div_ceil(THREADS_PER_BLOCK), 1, 1), (THREADS_PER_BLOCK, 1, 1));
        // SAFETY: see above. The driver only reads the arguments, before the call returns.
        unsafe {
            let function = result::module::get_function(module, kernel.to_owned())?;
            result::launch_kernel(function, grid, block, 0, result::stream::null(), &mut arguments)?;
        }
        self.synchronize()
    }
}

/// The driver gives the same error codes for a busy GPU as for a prohibited one. Only the compute mode tells them
/// apart.
fn refusal(device: &Device, error: DriverError) -> Fault {
    let refused = matches!(error.0, CUresult::CUDA_ERROR_DEVICE_UNAVAILABLE | CUresult::CUDA_ERROR_INVALID_DEVICE);
    match device.compute_mode {
        ComputeMode::Exclusive if refused => Fault::Busy,
        ComputeMode::Prohibited => Fault::Prohibited,
        _ => error.into(),
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and all memory in it borrows `self`.
        let _ = unsafe { result::primary_ctx::release(self.device) };
    }
}

pub struct DeviceWords<'a> {
    address: sys::CUdeviceptr,
    length: usize,
    context: PhantomData<&'a Context>,
}

/// Each copy is as long as the shorter side.
impl DeviceWords<'_> {
    pub fn upload(&mut self, words: &[u32]) -> Result<(), Fault> {
        // SAFETY: the copy fits both sides, and `words` has been read when the call returns.
        Ok(unsafe { result::memcpy_htod_sync(self.address, &words[..words.len().min(self.length)]) }?)
    }

    pub fn download(&self, words: &mut [u32]) -> Result<(), Fault> {
        let length = words.len().min(self.length);
        // SAFETY: the copy fits both sides, and is over when the call returns.
        Ok(unsafe { result::memcpy_dtoh_sync(&mut words[..length], self.address) }?)
    }

    /// May return before the copy is over.
    pub fn copy_from(&mut self, other: &Self) -> Result<(), Fault> {
        let bytes = self.length.min(other.length) * size_of::<u32>();
        // SAFETY: the copy fits both sides, and freeing either waits for it.
        Ok(unsafe { result::memcpy_dtod_sync(self.address, other.address, bytes) }?)
    }
}

impl Drop for DeviceWords<'_> {
    fn drop(&mut self) {
        // SAFETY: allocated once, in a context that is still open.
        let _ = unsafe { result::free_sync(self.address) };
    }
}

/// Page-locked host memory, which the GPU copies at the full speed of its link.
pub struct PinnedWords<'a> {
    start: *mut u32,
    length: usize,
    context: PhantomData<&'a Context>,
}

impl PinnedWords<'_> {
    pub fn words(&mut self) -> &mut [u32] {
        // SAFETY: the memory is initialised, this long, and reached only through `self`.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.length) }
    }
}

impl Drop for PinnedWords<'_> {
    fn drop(&mut self) {
        // SAFETY: allocated once, in a context that is still open.
        let _ = unsafe { result::free_host(self.start.cast()) };
    }
}
