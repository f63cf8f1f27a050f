//! A list that grows with the grid, to a size that cannot be foreseen.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;

use super::Buffer;
use crate::Result;

/// Like a `Vec`, but on a [`Buffer`], so that growing past the memory limit is an error.
#[derive(Debug)]
pub(crate) struct List<T> {
    /// The items, and then the spare capacity.
    room: Buffer<T>,
    len: usize,
}

impl<T: Zeroable + Copy> List<T> {
    pub fn with_capacity(capacity: usize) -> Result<Self> {
        Ok(Self { room: Buffer::dense(capacity)?, len: 0 })
    }

    /// Makes room for `more` items. The capacity at least doubles; pages cost nothing until they are written.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        if self.room.len() - self.len < more { self.grow(more) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<()> {
        self.room.resize(self.len.saturating_add(more.max(self.len).max(64)))
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<()> {
        self.reserve(1)?;
        self.room[self.len] = item;
        self.len += 1;
        Ok(())
    }

    #[inline]
    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<()> {
        self.reserve(items.len())?;
        self.room[self.len..][..items.len()].copy_from_slice(items);
        self.len += items.len();
        Ok(())
    }

    /// The room after the items, to write more into before [`keep`](Self::keep) takes them in.
    #[inline(always)]
    pub fn spare(&mut self) -> &mut [T] {
        &mut self.room[self.len..]
    }

    /// Adds the first `count` items of the [`spare`](Self::spare) room to the list.
    #[inline(always)]
    pub fn keep(&mut self, count: usize) {
        self.len += count;
    }

    #[inline(always)]
    pub fn extend(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
        let count = items.len();
        self.reserve(count)?;
        for (place, item) in self.spare().iter_mut().zip(items) {
            *place = item;
        }
        self.keep(count);
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.room[self.len])
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Keeps the items for which `is_kept` holds, in their order.
    pub fn retain(&mut self, mut is_kept: impl FnMut(T) -> bool) {
        let mut len = 0;
        for place in 0..self.len {
            self.room[len] = self.room[place];
            len += usize::from(is_kept(self.room[len]));
        }
        self.len = len;
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { room: Buffer::default(), len: 0 }
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.room[..self.len]
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.room[..self.len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn a_list_acts_like_a_vec_on_the_heap_and_on_a_map() {
        let (mut list, mut expected) = (List::with_capacity(3).unwrap(), Vec::new());
        for item in 0..200_000_u32 {
            list.push(item).unwrap();
            list.extend_from_slice(&[item, !item]).unwrap();
            assert_eq!(list.pop(), Some(!item));
            expected.extend([item, item]);
        }
        assert!(*list == *expected);
        assert_eq!(list.reserve(usize::MAX).unwrap_err().kind(), ErrorKind::OutOfMemory);
        list.truncate(3);
        assert_eq!(*list, [0, 0, 1]);
        list.extend([2, 3].into_iter()).unwrap();
        list.retain(|item| item % 2 == 1);
        assert_eq!(*list, [1, 3]);
        list.clear();
        assert_eq!(list.pop(), None);
    }
}
