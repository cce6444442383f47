use std::path::Path;

use crate::{Error, Result};

/// Some measures take time that grows with the square of a text's length.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// Reads files that have one line for each item. An empty line is an empty text, except after the
/// last item. Files with `#sent_id` and `#text` lines, as the Surface Realisation shared tasks have
/// them, give their texts.
pub fn read_aligned(paths: &[impl AsRef<Path>]) -> Result<Vec<Vec<String>>> {
    let read = |path| Ok(texts(&locute_files::read_text(path)?));
    let mut files = paths.iter().map(AsRef::as_ref).map(read).collect::<Result<Vec<_>>>()?;
    let filled = |texts: &Vec<String>| texts.iter().rposition(|text| !text.is_empty());
    let Some((last, longest)) = files.iter().map(filled).zip(0..).max() else { return Ok(files) };
    let longest = paths[longest].as_ref();
    let items = 1 + last.ok_or_else(|| Error::unfit(longest, "there is no text"))?;
    for (texts, path) in files.iter_mut().zip(paths) {
        if texts.len() < items {
            let (found, other) = (texts.len(), longest.display());
            let problem =
                format!("has {found} line(s), but {other} has {items}; each item needs one line");
            return Err(Error::unfit(path.as_ref(), problem));
        }
        if let Some(at) = texts.iter().position(|text| text.len() > MAX_TEXT_BYTES) {
            let problem = format!("text {} is longer than {MAX_TEXT_BYTES} bytes", at + 1);
            return Err(Error::unfit(path.as_ref(), problem));
        }
        texts.truncate(items);
    }
    Ok(files)
}

fn texts(file: &str) -> Vec<String> {
    let lines = file.lines().map(str::trim);
    if comment(file.trim_start(), "sent_id").is_some() {
        lines.filter_map(|line| comment(line, "text")).map(str::to_owned).collect()
    } else {
        lines.map(str::to_owned).collect()
    }
}

/// The value in `# name = value`.
fn comment<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let after_name = line.strip_prefix('#')?.trim_start().strip_prefix(name)?;
    Some(after_name.trim_start().strip_prefix('=')?.trim_start())
}
