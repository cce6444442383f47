//! The MRSs in a command's files and profiles.

use std::path::{Path, PathBuf};

use locute::files::open_text;
use locute::mrs::{Mrs, ReadError, Reader};
use locute::tsdb::Profile;

/// An input's id, and its MRS or why that cannot be read.
pub(crate) type Meaning = (i64, Result<Mrs, String>);

/// The same, with the `#!` lines before the input.
pub(crate) type Request = (i64, Result<(Mrs, String), String>);

type Requests = Box<dyn Iterator<Item = (Option<i64>, Result<(Mrs, String), String>)> + Send>;

/// Fails at once if a file cannot be opened. No file means standard input.
pub(crate) fn read(
    paths: &[PathBuf],
) -> anyhow::Result<impl Iterator<Item = Meaning> + Send + use<>> {
    Ok(read_requests(paths)?.map(|(id, request)| (id, request.map(|(mrs, _)| mrs))))
}

pub(crate) fn read_requests(
    paths: &[PathBuf],
) -> anyhow::Result<impl Iterator<Item = Request> + Send + use<>> {
    numbered(paths, open)
}

/// The inputs of each file in turn, counted from 1 unless they have ids of their own.
pub(crate) fn numbered<T, I: Iterator<Item = (Option<i64>, T)>>(
    paths: &[PathBuf],
    open: fn(&Path) -> anyhow::Result<I>,
) -> anyhow::Result<impl Iterator<Item = (i64, T)> + use<T, I>> {
    let standard_input = paths.is_empty().then(|| Path::new("-"));
    let sources: Vec<I> = paths
        .iter()
        .map(PathBuf::as_path)
        .chain(standard_input)
        .map(open)
        .collect::<Result<_, _>>()?;
    Ok(sources
        .into_iter()
        .flatten()
        .zip(1..)
        .map(|((id, input), number)| (id.unwrap_or(number), input)))
}

fn open(path: &Path) -> anyhow::Result<Requests> {
    let name = if path == Path::new("-") { String::new() } else { format!("{}: ", path.display()) };
    let request = move |mrs: Result<Mrs, ReadError>, directives| {
        mrs.map(|mrs| (mrs, directives)).map_err(|error| format!("{name}{error}"))
    };
    if path.is_dir() {
        let items: Vec<_> = Profile::open(path)?
            .gold_items()?
            .into_iter()
            .map(|item| (item.id, item.mrs))
            .collect();
        return Ok(Box::new(
            items.into_iter().map(move |(id, mrs)| (Some(id), request(mrs.parse(), String::new()))),
        ));
    }
    let mut reader = Reader::new(open_text(path)?);
    Ok(Box::new(std::iter::from_fn(move || {
        Some((None, request(reader.next()?, reader.take_directives())))
    })))
}
