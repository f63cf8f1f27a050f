//! Small blocks from the system's heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::NonNull;

/// Bytes that bypass the global allocator, which may end the process on a refusal, as the command's does.
pub(super) struct HeapBlock {
    start: NonNull<u8>,
    layout: Layout,
}

impl HeapBlock {
    /// At least `len` zeros, unless the system refuses them.
    pub fn zeroed(len: usize) -> Option<Self> {
        let layout = Layout::array::<u8>(len.max(1)).ok()?;
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { System.alloc_zeroed(layout) })?;
        Some(Self { start, layout })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the block owns so many bytes, which began as zeros.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.layout.size()) }
    }
}

impl Drop for HeapBlock {
    fn drop(&mut self) {
        // SAFETY: `zeroed` had it from this allocator with this layout.
        unsafe { System.dealloc(self.start.as_ptr(), self.layout) }
    }
}
