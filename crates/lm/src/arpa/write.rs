use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use crate::ngrams::spell;
use crate::{Error, Ngrams, Result};

const LINES_A_TASK: usize = 8192;
const TASKS_A_BATCH: usize = 32;

pub(crate) fn write(ngrams: &Ngrams, path: &Path) -> Result<()> {
    if let Some(word) =
        ngrams.vocabulary.words().find(|word| word.split_ascii_whitespace().ne([*word]))
    {
        return Err(Error::Impossible(format!("an ARPA file cannot hold the token {word:?}")));
    }
    Ok(locute_files::write_whole(path, |file| write_to(ngrams, file))?)
}

fn write_to(ngrams: &Ngrams, file: &mut dyn Write) -> io::Result<()> {
    writeln!(file, "\\data\\")?;
    for (size, order) in ngrams.sizes().into_iter().zip(1..) {
        writeln!(file, "ngram {order}={size}")?;
    }
    let (mut ready, mut next) = (vec![Vec::new(); TASKS_A_BATCH], vec![Vec::new(); TASKS_A_BATCH]);
    for (level, order) in ngrams.levels.iter().zip(1..) {
        write!(file, "\n\\{order}-grams:\n")?;
        // Each batch is formatted while the one before is written; the last is empty.
        let batch_lines = LINES_A_TASK * TASKS_A_BATCH;
        for first in (0..level.len() + batch_lines).step_by(batch_lines) {
            let format_batch = |_: &rayon::Scope| {
                next.par_iter_mut().enumerate().for_each(|(task, text)| {
                    let start = first + task * LINES_A_TASK;
                    format_lines(ngrams, order, start..level.len().min(start + LINES_A_TASK), text);
                });
            };
            rayon::in_place_scope(|scope| {
                scope.spawn(format_batch);
                ready.iter().try_for_each(|text| file.write_all(text))
            })?;
            std::mem::swap(&mut ready, &mut next);
        }
    }
    write!(file, "\n\\end\\\n")
}

fn format_lines(ngrams: &Ngrams, order: usize, range: Range<usize>, text: &mut Vec<u8>) {
    let level = &ngrams.levels[order - 1];
    let (mut number, mut words) = (zmij::Buffer::new(), vec![0; order]);
    text.clear();
    for index in range {
        text.extend_from_slice(number.format_finite(level.probabilities[index]).as_bytes());
        spell(&ngrams.levels, index, &mut words);
        for (place, &word) in words.iter().enumerate() {
            text.push(if place == 0 { b'\t' } else { b' ' });
            text.extend_from_slice(ngrams.vocabulary.bytes(word));
        }
        if order < ngrams.levels.len() {
            text.push(b'\t');
            text.extend_from_slice(number.format_finite(level.backoffs[index]).as_bytes());
        }
        text.push(b'\n');
    }
}
