use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::text::is_compressed;
use crate::{Error, Result};

const DRAFT_PREFIX: &str = ".locute-";

/// Writes a text file whole or not at all: `path` keeps its old content until `fill` has succeeded.
/// A name ending in `.gz` is compressed.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if !is_compressed(path) {
        return replace(path, fill);
    }
    replace(path, |file| {
        let mut compressed = BufWriter::new(GzEncoder::new(file, Compression::fast()));
        fill(&mut compressed)?;
        compressed.into_inner().map_err(io::IntoInnerError::into_error)?.try_finish()
    })
}

pub(crate) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::new(file);
        fill(&mut buffered).and_then(|()| buffered.flush())
    };
    let write = || {
        let old = path.metadata().ok();
        // A rename would replace a pipe, `/dev/null`, or the log that `/dev/stdout` leads to.
        let is_device = ["/dev", "/dev/fd"].map(Path::new).contains(&folder_of(path));
        if is_device || old.as_ref().is_some_and(|old| !old.is_file()) {
            return fill(&File::options().append(true).open(path)?);
        }
        let target = behind_links(path);
        // `File::create_new` gives the usual permissions, where a temporary file is private.
        let draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder_of(&target), |path| File::create_new(path))?;
        if let Some(old) = old {
            // Not every file system has permissions.
            draft.as_file().set_permissions(old.permissions()).ok();
        }
        fill(draft.as_file())?;
        draft.as_file().sync_all()?;
        draft.persist(target)?;
        Ok(())
    };
    write().map_err(Error::at(path))
}

/// A hidden folder, which [`finish`](Self::finish) renames and dropping removes.
pub struct DraftFolder {
    draft: tempfile::TempDir,
    target: PathBuf,
}

impl DraftFolder {
    /// Starts the folder `path`, where there may be nothing yet but an empty one.
    pub fn create(path: &Path) -> Result<Self> {
        if path.exists() && !path.read_dir().is_ok_and(|mut files| files.next().is_none()) {
            return Err(refused(path, "this exists already, and is never written over"));
        }
        let target = behind_links(path);
        let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(folder_of(&target));
        Ok(Self { draft: draft.map_err(Error::at(path))?, target })
    }

    /// Where to put the files meanwhile.
    pub fn path(&self) -> &Path {
        self.draft.path()
    }

    /// Puts the folder in its place.
    pub fn finish(mut self) -> Result<()> {
        // Windows renames nothing over a folder. This removes only an empty one.
        fs::remove_dir(&self.target).ok();
        fs::rename(self.path(), &self.target).map_err(Error::at(&self.target))?;
        self.draft.disable_cleanup(true);
        Ok(())
    }
}

/// Fails if writing `output` would replace one of `inputs`, under whatever name it was given, or if
/// it cannot be a file's name. Call it before the work, so that none is lost.
pub fn refuse_overwrite(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let target = output.canonicalize().ok().filter(|target| target.is_file());
    let is_target = |input: &Path| {
        let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        target.is_some() && input.canonicalize().ok() == target
    };
    let problem = match () {
        () if output.is_dir() => "this is a folder; name a file for the output",
        () if !folder_of(output).is_dir() => "the folder for this output does not exist",
        () if inputs.into_iter().any(|input| is_target(input.as_ref())) => {
            "this is an input; choose another name for the output"
        }
        () => return Ok(()),
    };
    Err(refused(output, problem))
}

/// Whether a reader of a folder should pass over this file: it may be the draft of a killed run.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn behind_links(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn refused(path: &Path, problem: &str) -> Error {
    Error::Refused { path: path.to_owned(), problem: problem.to_owned() }
}
