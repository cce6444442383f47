use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

const BUFFER_BYTES: usize = 1 << 16;

/// Opens a text file as UTF-8. `-` is standard input, a name ending in `.gz` is decompressed, and a
/// byte-order mark is obeyed and dropped.
pub fn open_text(path: &Path) -> Result<impl BufRead + Send + use<>> {
    let bytes: Box<dyn Read + Send> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(Error::at(path))?;
        match path.extension() {
            Some(extension) if extension == "gz" => Box::new(MultiGzDecoder::new(file)),
            _ => Box::new(file),
        }
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(BufReader::with_capacity(BUFFER_BYTES, text))
}

/// Reads the whole of what [`open_text`] opens.
pub fn read_text(path: &Path) -> Result<String> {
    io::read_to_string(open_text(path)?).map_err(Error::at(path))
}
