//! All use of the CUDA driver.
