//! Proves that a GPU computes: a kernel, timed copies and a matrix product, each checked on the host.

use std::time::{Duration, Instant};

use cudarc::driver::sys::CUmodule;
use serde::Serialize;

use super::context::Context;
use super::{Device, Fault};

const KERNELS: &str = concat!(include_str!("kernels.ptx"), "\0");
const KERNEL_THREADS: u32 = 1 << 20;
const MATRIX_SIZE: u32 = 1024;
/// This is several times any GPU's cache, so that the copies measure its memory.
const COPY_MIB: usize = 256;

/// The measurements of a GPU that got every result right. Rates are in GB/s.
#[derive(Debug, Serialize)]
pub struct Proof {
    pub kernel_threads: u32,
    pub matrix_size: u32,
    pub copy_mib: usize,
    pub host_to_device: f64,
    pub device_to_host: f64,
    /// Counts the bytes read and the bytes written, as a data sheet's memory bandwidth does.
    pub on_device: f64,
}

pub fn prove(device: &Device) -> Result<Proof, Fault> {
    let context = Context::open(device)?;
    // SAFETY: the PTX ends in a zero byte.
    let module = unsafe { context.load(KERNELS.as_bytes()) }?;
    check_kernel(&context, module)?;
    check_product(&context, module)?;
    let copy_mib = (context.free_bytes()? >> 20).div_ceil(4).clamp(1, COPY_MIB);
    let [host_to_device, device_to_host, on_device] = measure_copies(&context, copy_mib << 20)?;
    Ok(Proof {
        kernel_threads: KERNEL_THREADS,
        matrix_size: MATRIX_SIZE,
        copy_mib,
        host_to_device,
        device_to_host,
        on_device,
    })
}

fn check(right: bool, what: &'static str) -> Result<(), Fault> {
    if right { Ok(()) } else { Err(Fault::WrongResult(what)) }
}

fn check_kernel(context: &Context, module: CUmodule) -> Result<(), Fault> {
    let mut words = vec![0; KERNEL_THREADS as usize];
    let mut buffer = context.device_words(words.len())?;
    // Fresh device memory may hold the right answer still, from an earlier run.
    buffer.upload(&words)?;
    // SAFETY: `squares` writes as many words as it is told.
    unsafe { context.launch(module, c"squares", KERNEL_THREADS, &[&buffer], KERNEL_THREADS) }?;
    buffer.download(&mut words)?;
    check(words.iter().zip(0_u32..).all(|(&word, i)| word == i.wrapping_mul(i).wrapping_add(1)), "the kernel")
}

fn check_product(context: &Context, module: CUmodule) -> Result<(), Fault> {
    let elements = MATRIX_SIZE * MATRIX_SIZE;
    // The numbers are small and whole, so that every sum is exact in f32.
    let random = || (0..elements).map(|_| f32::from(fastrand::i8(-8..=8)).to_bits()).collect::<Vec<_>>();
    let (a, b, mut c) = (random(), random(), vec![0; elements as usize]);
    let upload = |words: &[u32]| {
        let mut buffer = context.device_words(words.len())?;
        buffer.upload(words).map(|()| buffer)
    };
    let buffers = [upload(&a)?, upload(&b)?, upload(&c)?];
    // SAFETY: `product` takes three square matrices of this size.
    unsafe { context.launch(module, c"product", elements, &buffers.each_ref(), MATRIX_SIZE) }?;
    buffers[2].download(&mut c)?;
    check(is_product(&a, &b, &c, MATRIX_SIZE as usize), "the matrix product")
}

/// Freivalds' check, a(bx) = cx for a random x, which takes n² steps where the product takes n³. Every sum is exact
/// in f64 and x has no zero, so one wrong element always shows.
fn is_product(a: &[u32], b: &[u32], c: &[u32], size: usize) -> bool {
    let times = |matrix: &[u32], vector: &[f64]| -> Vec<f64> {
        let dot = |row: &[u32]| row.iter().zip(vector).map(|(&bits, x)| f64::from(f32::from_bits(bits)) * x).sum();
        matrix.chunks(size).map(dot).collect()
    };
    let x: Vec<f64> = (0..size).map(|_| f64::from(fastrand::u16(1..))).collect();
    times(a, &times(b, &x)) == times(c, &x)
}

/// The same words go to the device, across it and back, and must arrive unchanged.
fn measure_copies(context: &Context, bytes: usize) -> Result<[f64; 3], Fault> {
    let length = bytes / size_of::<u32>();
    let mut host = context.pinned_words(length)?;
    let (mut first, mut second) = (context.device_words(length)?, context.device_words(length)?);
    let seed = fastrand::u32(..);
    let pattern = || (0..).map(move |i: u32| (i ^ seed).wrapping_mul(0x9E37_79B1));
    host.words().iter_mut().zip(pattern()).for_each(|(word, value)| *word = value);

    let to_device = rate(context, bytes, 1, || first.upload(host.words()))?;
    // One copy on the device is so short that the wait for its end would count.
    let on_device = rate(context, 2 * bytes, 20, || second.copy_from(&first))?;
    host.words().fill(0);
    let to_host = rate(context, bytes, 1, || second.download(host.words()))?;

    check(host.words().iter().zip(pattern()).all(|(&word, value)| word == value), "copying memory")?;
    Ok([to_device, to_host, on_device])
}

/// GB/s in the best of a few rounds, to one decimal. The first round also wakes the GPU's clocks.
fn rate(
    context: &Context,
    bytes: usize,
    copies: usize,
    mut copy: impl FnMut() -> Result<(), Fault>,
) -> Result<f64, Fault> {
    let mut best = Duration::MAX;
    for _ in 0..5 {
        let start = Instant::now();
        (0..copies).try_for_each(|_| copy())?;
        context.synchronize()?;
        best = best.min(start.elapsed());
    }
    Ok(((bytes * copies) as f64 / best.as_secs_f64() / 1e8).round() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::is_product;

    #[test]
    fn one_wrong_element_spoils_a_product() {
        let bits = |matrix: [f32; 4]| matrix.map(f32::to_bits);
        let (a, b) = (bits([1.0, 2.0, 3.0, 4.0]), bits([5.0, 6.0, 7.0, -8.0]));
        assert!(is_product(&a, &b, &bits([19.0, -10.0, 43.0, -14.0]), 2));
        assert!(!is_product(&a, &b, &bits([19.0, -10.0, 43.0, -13.0]), 2));
        assert!(!is_product(&a, &b, &bits([19.0, -10.0, f32::NAN, -14.0]), 2));
    }
}
