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

/// Fails if writing `output` would replace one of `inputs`, under whatever name it was given.
pub fn refuse_overwrite(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    if inputs
        .into_iter()
        .any(|input| input.as_ref().canonicalize().is_ok_and(|input| input == target))
    {
        let problem = "this is an input; choose another name for the output".to_owned();
        return Err(Error::Refused { path: output.to_owned(), problem });
    }
    Ok(())
}
