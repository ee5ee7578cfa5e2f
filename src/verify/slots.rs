//! Keeps few shells busy on the login node. A part that only waits for the scheduler holds no slot.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::signals;

pub struct Slots {
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    taken: usize,
    all: usize,
    /// A part that has begun goes before one that has not. Otherwise the first to ask goes first.
    line: BTreeSet<(bool, u64)>,
    tickets: u64,
}

/// One part's right to a slot.
pub struct Slot<'a> {
    slots: &'a Slots,
    is_held: Cell<bool>,
    is_new: Cell<bool>,
}

impl Slots {
    pub fn new(all: usize) -> Self {
        Self { state: Mutex::new(State { taken: 0, all, line: BTreeSet::new(), tickets: 0 }), freed: Condvar::new() }
    }

    /// It is not held yet.
    pub fn slot(&self) -> Slot<'_> {
        Slot { slots: self, is_held: Cell::new(false), is_new: Cell::new(true) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot<'_> {
    /// Waits for a slot. After a signal every part cleans up at once.
    pub fn hold(&self) {
        if self.is_held.replace(true) {
            return;
        }
        let mut state = self.slots.state();
        state.tickets += 1;
        let ticket = (self.is_new.replace(false), state.tickets);
        state.line.insert(ticket);
        while signals::received().is_none() && (state.taken >= state.all || state.line.first() != Some(&ticket)) {
            let woken = self.slots.freed.wait_timeout(state, Duration::from_millis(100));
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        state.line.remove(&ticket);
        state.taken += 1;
        self.slots.freed.notify_all();
    }

    pub fn release(&self) {
        if self.is_held.replace(false) {
            self.slots.state().taken -= 1;
            self.slots.freed.notify_all();
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::Slots;

    #[test]
    fn no_more_are_busy_than_there_are_slots() {
        let (slots, busy, most) = (Slots::new(3), AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            let slot = slots.slot();
            for _ in 0..50 {
                slot.hold();
                most.fetch_max(busy.fetch_add(1, SeqCst) + 1, SeqCst);
                std::thread::yield_now();
                busy.fetch_sub(1, SeqCst);
                slot.release();
            }
        };
        std::thread::scope(|scope| (0..12).for_each(|_| drop(scope.spawn(work))));
        assert!(most.into_inner() <= 3);
    }
}
