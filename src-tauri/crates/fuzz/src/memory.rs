//! An allocator that knows the most that each thread has held. It serves every test program that uses this crate.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ptr,
};

pub const MIB: usize = 1 << 20;
/// Past this an allocation fails, which ends the tests before it harms the machine.
const CEILING: isize = 1 << 30;

thread_local! {
    /// What is held now and what was at most, while this thread is being measured.
    static HELD: Cell<Option<(isize, isize)>> = const { Cell::new(None) };
}

pub fn within<T>(limit: usize, work: impl FnOnce() -> T) -> T {
    HELD.set(Some((0, 0)));
    let outcome = work();
    let peak = HELD.take().map_or(0, |(_, peak)| peak.unsigned_abs());
    assert!(peak <= limit, "it took {peak} bytes, and may take {limit}");
    outcome
}

fn admits(change: isize) -> bool {
    let Some((now, peak)) = HELD.get() else { return true };
    let now = now.saturating_add(change);
    HELD.set((now <= CEILING).then_some((now, peak.max(now))));
    now <= CEILING
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged, or reports a failure with null.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if admits(layout.size() as isize) { unsafe { System.alloc(layout) } } else { ptr::null_mut() }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if admits(layout.size() as isize) { unsafe { System.alloc_zeroed(layout) } } else { ptr::null_mut() }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let change = size as isize - layout.size() as isize;
        if admits(change) { unsafe { System.realloc(old, layout, size) } } else { ptr::null_mut() }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        admits(-(layout.size() as isize));
        unsafe { System.dealloc(old, layout) }
    }
}
