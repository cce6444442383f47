//! The container of every binary format: a header, aligned sections, and a directory of them.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result, Rows, Strings, Table};

const MAGIC: [u8; 8] = *b"\x89LOCUTE\n";
/// A cache line, which suits every vector instruction.
const ALIGNMENT: usize = 64;

/// A kind of stored file, and the version that this build writes.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What users call it, such as "grammar image"; at most 28 bytes.
    pub kind: &'static str,
    /// Counts from 1.
    pub version: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    kind: [u8; 28],
    version: u32,
    length: u64,
    directory: u64,
    checksum: u64,
}

impl Header {
    fn of(bytes: &[u8]) -> Option<Self> {
        let header: Self = bytemuck::pod_read_unaligned(bytes.get(..size_of::<Self>())?);
        (header.magic == MAGIC).then_some(header)
    }

    fn kind(&self) -> String {
        String::from_utf8_lossy(&self.kind).trim_end_matches('\0').to_owned()
    }
}

type Directory = BTreeMap<String, Range<usize>>;

/// Collects the sections of a stored file.
pub struct StoredWriter {
    format: Format,
    bytes: Vec<u8>,
    directory: Directory,
}

impl StoredWriter {
    /// Starts an empty file.
    pub fn new(format: Format) -> Self {
        Self { format, bytes: vec![0; size_of::<Header>()], directory: Directory::new() }
    }

    /// Adds an array that readers will map.
    pub fn table<T: Pod>(&mut self, name: &str, items: &[T]) {
        let start = self.bytes.len().next_multiple_of(ALIGNMENT);
        self.bytes.resize(start, 0);
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        self.directory.insert(name.to_owned(), start..self.bytes.len());
    }

    /// Adds a list of lists that readers will map.
    pub fn rows<T: Pod>(&mut self, name: &str, rows: &Rows<T>) {
        self.table(&format!("{name}.starts"), &rows.starts);
        self.table(name, &rows.items);
    }

    /// Adds a list of strings that readers will map.
    pub fn strings(&mut self, name: &str, strings: &Strings) {
        self.rows(name, &strings.0);
    }

    /// Adds a small value that readers will decode.
    pub fn value(&mut self, name: &str, value: &impl Serialize) {
        self.table(name, &postcard::to_stdvec(value).expect("stored values are plain data"));
    }

    /// The finished file.
    pub fn into_bytes(self) -> Vec<u8> {
        let directory = self.bytes.len() as u64;
        let mut bytes =
            postcard::to_extend(&self.directory, self.bytes).expect("a directory is plain data");
        let mut header = Header {
            magic: MAGIC,
            kind: [0; 28],
            version: self.format.version,
            length: bytes.len() as u64,
            directory,
            checksum: xxh3_64(&bytes[size_of::<Header>()..]),
        };
        header.kind[..self.format.kind.len()].copy_from_slice(self.format.kind.as_bytes());
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        bytes
    }

    /// Writes the file whole or not at all.
    pub fn save(self, path: &Path) -> Result<()> {
        let bytes = self.into_bytes();
        crate::write::replace(path, |file| file.write_all(&bytes))
    }
}

/// Includes a stored file in the program, aligned as [`Stored::within`] needs it.
#[macro_export]
macro_rules! embedded {
    ($path:expr) => {{
        #[repr(C, align(64))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static FILE: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        &FILE.0
    }};
}

fn mapped(map: memmap2::Mmap) -> Table<u8> {
    Table::within(Arc::new(map), |map| Some(&map[..])).expect("the whole is there")
}

/// A stored file whose kind, version, length and checksum have been verified.
pub struct Stored {
    path: PathBuf,
    map: Arc<Table<u8>>,
    header: Header,
    directory: Directory,
}

impl Stored {
    /// Maps a file of `format`'s kind, of its version or an older one.
    pub fn open(path: &Path, format: Format) -> Result<Self> {
        if !path.metadata().map_err(Error::at(path))?.is_file() {
            let problem = format!("expected a {}, found a folder, a pipe or a device", format.kind);
            return Err(Error::Refused { path: path.to_owned(), problem });
        }
        let file = File::open(path).map_err(Error::at(path))?;
        // SAFETY: Locute replaces stored files by renaming and never writes into one, so a mapped
        // file stays as it was verified.
        let map = unsafe { memmap2::Mmap::map(&file) }.map_err(Error::at(path))?;
        Self::verify(path, mapped(map), format, true)
    }

    /// Opens a file that is held in memory, such as a built-in model; `name` is for messages.
    pub fn from_bytes(name: &str, bytes: &[u8], format: Format) -> Result<Self> {
        let path = Path::new(name);
        let mut aligned = memmap2::MmapMut::map_anon(bytes.len()).map_err(Error::at(path))?;
        aligned.copy_from_slice(bytes);
        Self::verify(path, mapped(aligned.make_read_only().map_err(Error::at(path))?), format, true)
    }

    /// Opens a section of another stored file, or bytes that are [`embedded`](crate::embedded). These
    /// are known to be whole, so they are neither copied nor read through.
    pub fn within(name: &str, bytes: Table<u8>, format: Format) -> Result<Self> {
        match bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) {
            true => Self::verify(Path::new(name), bytes, format, false),
            false => Self::from_bytes(name, &bytes, format),
        }
    }

    /// The kind of the stored file at `path`, or `None` if it is something else or unreadable.
    pub fn kind_of(path: &Path) -> Option<String> {
        // Reading from a pipe would take bytes away from its real reader.
        let mut file = path.is_file().then(|| File::open(path).ok())??;
        let mut start = [0; size_of::<Header>()];
        std::io::Read::read_exact(&mut file, &mut start).ok()?;
        Some(Header::of(&start)?.kind())
    }

    fn verify(path: &Path, map: Table<u8>, format: Format, is_summed: bool) -> Result<Self> {
        let refuse = |problem| Error::Refused { path: path.to_owned(), problem };
        let Format { kind, version } = format;
        let header = Header::of(&map).ok_or_else(|| refuse(format!("not a Locute {kind}")))?;
        if header.kind() != kind {
            return Err(refuse(format!("expected a {kind}, found a {}", header.kind())));
        }
        if !(1..=version).contains(&header.version) {
            return Err(refuse(format!(
                "this {kind} has format version {}, and this Locute reads up to {version}; upgrade Locute",
                header.version
            )));
        }
        if header.length != map.len() as u64 {
            let (found, expected) = (map.len(), header.length);
            return Err(refuse(format!("this {kind} has {found} of its {expected} bytes")));
        }
        let directory = Some(&map[..])
            .filter(|bytes| !is_summed || xxh3_64(&bytes[size_of::<Header>()..]) == header.checksum)
            .and_then(|bytes| {
                postcard::take_from_bytes(bytes.get(header.directory as usize..)?).ok()
            })
            .and_then(|(directory, rest)| rest.is_empty().then_some(directory))
            .ok_or_else(|| refuse(format!("this {kind} is damaged: its checksum is wrong")))?;
        Ok(Self { path: path.to_owned(), map: Arc::new(map), header, directory })
    }

    /// The format version that the file was written in.
    pub fn version(&self) -> u32 {
        self.header.version
    }

    /// Identifies the file's content.
    pub fn checksum(&self) -> u64 {
        self.header.checksum
    }

    /// Whether there is a section called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.directory.contains_key(name)
    }

    /// The array called `name`.
    pub fn table<T: Pod>(&self, name: &str) -> Result<Table<T>> {
        Table::within(self.map.clone(), |map| {
            bytemuck::try_cast_slice(map.get(self.directory.get(name)?.clone())?).ok()
        })
        .ok_or_else(|| self.lacks(name))
    }

    /// The list of lists called `name`.
    pub fn rows<T: Pod>(&self, name: &str) -> Result<Rows<T>> {
        Ok(Rows { starts: self.table(&format!("{name}.starts"))?, items: self.table(name)? })
    }

    /// The list of strings called `name`.
    pub fn strings(&self, name: &str) -> Result<Strings> {
        let rows = self.rows(name)?;
        std::str::from_utf8(&rows.items).map_err(|_| self.lacks(name))?;
        Ok(Strings(rows))
    }

    /// The value called `name`.
    pub fn value<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        postcard::from_bytes(&self.table::<u8>(name)?).map_err(|_| self.lacks(name))
    }

    fn lacks(&self, name: &str) -> Error {
        let problem = format!("this {} has no readable section `{name}`", self.header.kind());
        Error::Refused { path: self.path.clone(), problem }
    }
}
