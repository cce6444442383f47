//! Keeps the server's memory flat under glibc, whose allocator would let each of the many workers keep
//! what its hardest input took. Elsewhere these do nothing.

/// Stops the allocator from raising its thresholds, as it does each time a large block is freed.
pub(super) fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for threshold in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: this only sets a number, under the allocator's own lock.
        unsafe { libc::mallopt(threshold, 1 << 20) };
    }
}

/// Returns the free pages that lie between blocks in use.
pub(super) fn return_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: any thread may call this at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
