//! Cuts the input as ACE's clients do. They wait for a reply after each item, so an item must end
//! where they think it does, however broken it is.

use std::io::{self, BufRead, BufReader, Read};

use locute::mrs::{MAX_INPUT_BYTES, Mrs, Reader};

/// The lines that a parser prints around its MRSs.
const REMARKS: [&str; 3] = ["SENT: ", "SKIP: ", "NOTE: "];

fn line(source: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    let length = source.read_until(b'\n', &mut bytes)?;
    Ok((length > 0).then(|| String::from_utf8_lossy(&bytes).into_owned()))
}

/// Each line that is not blank.
pub(super) fn sentences(mut source: impl BufRead) -> impl Iterator<Item = io::Result<String>> {
    let lines = std::iter::from_fn(move || line(&mut source).transpose());
    let trimmed = lines.map(|line| Ok(line?.trim().to_owned()));
    trimmed.filter(|line| !line.as_ref().is_ok_and(String::is_empty))
}

/// Each run of lines from an opening bracket to its match.
pub(super) fn meanings(source: impl Read) -> impl Iterator<Item = io::Result<Result<Mrs, String>>> {
    let mut source = BufReader::with_capacity(MAX_INPUT_BYTES, source);
    std::iter::from_fn(move || meaning(&mut source).transpose())
}

fn meaning(source: &mut BufReader<impl Read>) -> io::Result<Option<Result<Mrs, String>>> {
    let mut text = loop {
        let Some(line) = line(source)? else { return Ok(None) };
        let is_remark = REMARKS.iter().any(|remark| line.starts_with(remark));
        if let Some(start) = line.find('[').filter(|_| !is_remark) {
            break line[start..].to_owned();
        }
    };
    if let whole @ Ok(_) = read(&text) {
        return Ok(Some(whole));
    }
    let (mut brackets, mut counted) = (Brackets::default(), 0);
    while text.len() <= MAX_INPUT_BYTES {
        brackets.count(&text[counted..]);
        counted = text.len();
        // PyDelphin also counts the brackets in strings, and then sends no more.
        if brackets.outside_strings.is_closed
            || brackets.all.is_closed && source.buffer().is_empty()
        {
            break;
        }
        let Some(next) = line(source)? else { break };
        text.push_str(&next);
    }
    Ok(Some(read(&text)))
}

fn read(text: &str) -> Result<Mrs, String> {
    let first = Reader::new(text.as_bytes()).next().ok_or("there is no MRS")?;
    first.map_err(|error| error.to_string())
}

#[derive(Default)]
struct Brackets {
    all: Depth,
    outside_strings: Depth,
}

#[derive(Default)]
struct Depth {
    open: isize,
    is_closed: bool,
}

impl Brackets {
    fn count(&mut self, line: &str) {
        let (mut in_string, mut is_escaped) = (false, false);
        for byte in line.bytes() {
            in_string ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            let step = isize::from(byte == b'[') - isize::from(byte == b']');
            for depth in [Some(&mut self.all), (!in_string).then_some(&mut self.outside_strings)]
                .into_iter()
                .flatten()
            {
                depth.open += step;
                depth.is_closed |= depth.open == 0;
            }
        }
    }
}
