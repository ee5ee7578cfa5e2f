//! Locks a mutex whose value stays usable after a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// `serve` goes on after one request has panicked, so the next request must still get the lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
