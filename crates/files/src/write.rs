use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// Writes a file whole or not at all: `path` keeps its old content until `fill` has succeeded.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        // `File::create_new` gives the usual permissions, where a temporary file is private.
        let draft = tempfile::Builder::new()
            .prefix(".locute-")
            .make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))?;
        let mut buffered = BufWriter::new(draft.as_file());
        fill(&mut buffered)?;
        buffered.into_inner()?.sync_all()?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(Error::at(path))
}
