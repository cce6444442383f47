use std::io::BufRead;
use std::path::Path;

use locute_files::{as_text, open_text};

use crate::Error;

const BLOCK_BYTES: usize = 1 << 20;

/// Reads a text of any size in blocks of whole lines, and gives `take` the number of each block's
/// first line and its lines. A block ends early when the input pauses at the end of a line, so a
/// program that sends one line and waits is answered.
pub fn for_each_block<E: From<Error>>(
    path: &Path,
    mut take: impl FnMut(usize, &[&str]) -> Result<(), E>,
) -> Result<(), E> {
    let failed = |cause| Error::from(locute_files::Error::at(path)(cause));
    let mut input = open_text(path).map_err(Error::from)?;
    let (mut block, mut first_line) = (Vec::new(), 1);
    let may_pause = !path.is_file();
    loop {
        let bytes = input.fill_buf().map_err(failed)?;
        let length = bytes.len();
        block.extend_from_slice(bytes);
        input.consume(length);
        if block.len() >= BLOCK_BYTES && !block.ends_with(b"\n") {
            input.read_until(b'\n', &mut block).map_err(failed)?;
        } else if length > 0
            && !(block.ends_with(b"\n") && (may_pause || block.len() >= BLOCK_BYTES))
        {
            continue;
        }
        if block.is_empty() {
            return Ok(());
        }
        let text = as_text(&block, path, first_line).map_err(Error::from)?;
        let lines: Vec<&str> = text.lines().collect();
        take(first_line, &lines)?;
        first_line += lines.len();
        block.clear();
    }
}
