use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;

/// An immutable array that is either built in memory or mapped from a file. Cloning is cheap.
#[derive(Clone)]
pub struct Table<T> {
    items: NonNull<[T]>,
    _owner: Arc<dyn Send + Sync>,
}

// SAFETY: the items are never written, and their owner is `Send` and `Sync`.
unsafe impl<T: Sync> Send for Table<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Table<T> {}

impl<T> Table<T> {
    /// The part of `owner` that `select` picks.
    pub(crate) fn within<O: Send + Sync + 'static>(
        owner: Arc<O>,
        select: impl FnOnce(&O) -> Option<&[T]>,
    ) -> Option<Self> {
        Some(Self { items: NonNull::from(select(&owner)?), _owner: owner })
    }
}

impl<T: Sync> Table<T> {
    /// The items of a constant, uncopied.
    pub fn of_static(items: &'static [T]) -> Self {
        Self { items: NonNull::from(items), _owner: Arc::new(()) }
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `items` was borrowed from the owner, which is kept alive and never changed.
        unsafe { self.items.as_ref() }
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Table<T> {
    fn from(items: Vec<T>) -> Self {
        let owner = Arc::new(items);
        Self { items: NonNull::from(owner.as_slice()), _owner: owner }
    }
}

impl<T: Pod + Send + Sync> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Pod + Send + Sync> Default for Table<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

/// A list of lists in two flat tables.
#[derive(Clone)]
pub struct Rows<T> {
    /// One more than there are rows.
    pub(crate) starts: Table<u32>,
    pub(crate) items: Table<T>,
}

impl<T> Rows<T> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The row at `index`, which must be less than [`len`](Self::len).
    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        &self.items[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

impl<T: Pod + Send + Sync, R: AsRef<[T]>> FromIterator<R> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for row in rows {
            items.extend_from_slice(row.as_ref());
            starts.push(u32::try_from(items.len()).expect("rows hold under 2^32 items"));
        }
        Self { starts: starts.into(), items: items.into() }
    }
}

/// A list of strings in two flat tables.
#[derive(Clone)]
pub struct Strings(pub(crate) Rows<u8>);

impl Strings {
    /// The number of strings.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The string at `index`, which must be less than [`len`](Self::len).
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        // SAFETY: both constructors see to it that the bytes are UTF-8 as a whole.
        let all = unsafe { std::str::from_utf8_unchecked(&self.0.items) };
        &all[self.0.starts[index] as usize..self.0.starts[index + 1] as usize]
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        Self(strings.into_iter().map(|string| string.as_ref().as_bytes().to_vec()).collect())
    }
}
