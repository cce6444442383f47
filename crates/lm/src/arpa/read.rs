use std::path::Path;

use rayon::prelude::*;

use crate::listing::{Listing, link};
use crate::ngrams::IMPOSSIBLE;
use crate::vocabulary::{END, START, UNKNOWN, Vocabulary};
use crate::{Error, Ngrams, Result, Tokenization, for_each_block};

/// What KenLM gives an unknown word if the file has no `<unk>`.
const UNLISTED_UNKNOWN: f32 = -100.0;
const LINES_A_TASK: usize = 2048;

pub(crate) fn read(path: &Path, tokenization: Tokenization) -> Result<Ngrams> {
    let mut reader = Reader {
        path,
        part: Part::Preamble,
        announced: Vec::new(),
        unigrams: Vec::new(),
        vocabulary: None,
        listings: Vec::new(),
    };
    let mut next_line = 1;
    for_each_block(path, |first_line, lines| {
        next_line = first_line;
        let is_heading = |line: &str| line.trim_ascii_start().starts_with('\\');
        for run in lines.chunk_by(|a, b| !is_heading(a) && !is_heading(b)) {
            match run {
                [line] if is_heading(line) => {
                    reader
                        .heading(line.trim_ascii())
                        .map_err(|problem| Error::malformed(path, next_line, problem))?;
                }
                _ => reader.body(next_line, run)?,
            }
            next_line += run.len();
        }
        Ok::<_, Error>(())
    })?;
    let problem = match (reader.part, reader.vocabulary) {
        (Part::Done, Some(vocabulary)) => {
            return Ok(Ngrams { vocabulary, tokenization, levels: link(reader.listings) });
        }
        (Part::Preamble, _) => {
            "not a language model: neither Locute's own, nor ARPA with a line `\\data\\`"
        }
        _ => "the file is cut short: it ends before `\\end\\`",
    };
    Err(Error::malformed(path, (next_line - 1).max(1), problem))
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Preamble,
    Sizes,
    Ngrams { order: usize },
    Done,
}

struct Reader<'a> {
    path: &'a Path,
    part: Part,
    announced: Vec<usize>,
    unigrams: Vec<(String, [f32; 2])>,
    /// Known once the unigrams are over.
    vocabulary: Option<Vocabulary>,
    listings: Vec<Listing>,
}

type Parsed<T> = std::result::Result<T, String>;

impl Reader<'_> {
    fn heading(&mut self, heading: &str) -> Parsed<()> {
        let finished = match self.part {
            Part::Preamble if heading == "\\data\\" => {
                self.part = Part::Sizes;
                return Ok(());
            }
            Part::Preamble | Part::Done => return Ok(()),
            Part::Sizes if self.announced.is_empty() => {
                return Err("expected `ngram 1=COUNT` before this".into());
            }
            Part::Sizes => 0,
            Part::Ngrams { order } => self.finish(order).map(|()| order)?,
        };
        let order = finished + 1;
        let (expected, part) = match order > self.announced.len() {
            true => ("\\end\\".to_owned(), Part::Done),
            false => (format!("\\{order}-grams:"), Part::Ngrams { order }),
        };
        if heading != expected {
            return Err(format!("expected `{expected}`, found `{heading:.80}`"));
        }
        self.part = part;
        self.listings.resize_with(order.min(self.announced.len()), Listing::default);
        Ok(())
    }

    fn finish(&mut self, order: usize) -> Parsed<()> {
        let found =
            if order == 1 { self.unigrams.len() } else { self.listings[order - 1].weights.len() };
        let announced = self.announced[order - 1];
        if found != announced {
            return Err(format!(
                "the header announces {announced} {order}-grams, but there are {found}"
            ));
        }
        if order == 1 {
            let mut unigrams = std::mem::take(&mut self.unigrams);
            let lists = |unigrams: &[(String, _)], wanted: &str| {
                unigrams.iter().any(|(word, _)| word == wanted)
            };
            if let Some(marker) = [START, END].into_iter().find(|marker| !lists(&unigrams, marker))
            {
                return Err(format!("the unigrams lack `{marker}`"));
            }
            if !lists(&unigrams, UNKNOWN) {
                let capitals = unigrams.iter().find(|(word, _)| word == "<UNK>");
                unigrams.push((
                    UNKNOWN.into(),
                    capitals.map_or([UNLISTED_UNKNOWN, 0.0], |unigram| unigram.1),
                ));
            }
            let vocabulary = Vocabulary::new(unigrams.iter().map(|(word, _)| word.as_str()));
            let mut weights = vec![[0.0; 2]; vocabulary.len()];
            for (word, listed) in unigrams.iter().rev() {
                weights[vocabulary.id(word) as usize] = *listed;
            }
            self.listings[0] = Listing { words: (0..vocabulary.len() as u32).collect(), weights };
            self.vocabulary = Some(vocabulary);
        }
        Ok(())
    }

    fn body(&mut self, first_line: usize, lines: &[&str]) -> Result<()> {
        let path = self.path;
        match (self.part, &self.vocabulary) {
            (Part::Preamble | Part::Done, _) => Ok(()),
            (Part::Sizes, _) => each_line(path, first_line, lines, |line| {
                self.announced.push(size(line, self.announced.len() + 1)?);
                Ok(())
            }),
            (Part::Ngrams { .. }, None) => each_line(path, first_line, lines, |line| {
                let mut unigram = String::new();
                let weights = entry(line, 1, |word| {
                    unigram.push_str(word);
                    Ok(())
                })?;
                self.unigrams.push((unigram, weights));
                Ok(())
            }),
            (Part::Ngrams { order }, Some(vocabulary)) => {
                let parse = |(task, lines)| {
                    let mut part = Listing::default();
                    each_line(path, first_line + task * LINES_A_TASK, lines, |line| {
                        part.weights.push(entry(line, order, |word| {
                            let id = vocabulary.find(word);
                            part.words.push(id.ok_or_else(|| {
                                format!("`{word:.80}` is not among the unigrams")
                            })?);
                            Ok(())
                        })?);
                        Ok(())
                    })?;
                    Ok(part)
                };
                let parts: Vec<Result<Listing>> =
                    lines.par_chunks(LINES_A_TASK).enumerate().map(parse).collect();
                for part in parts {
                    let part = part?;
                    self.listings[order - 1].words.extend(part.words);
                    self.listings[order - 1].weights.extend(part.weights);
                }
                Ok(())
            }
        }
    }
}

fn each_line(
    path: &Path,
    first_line: usize,
    lines: &[&str],
    mut parse: impl FnMut(&str) -> Parsed<()>,
) -> Result<()> {
    (lines.iter().zip(first_line..))
        .filter(|(line, _)| !line.trim_ascii_start().is_empty())
        .try_for_each(|(line, number)| {
            parse(line).map_err(|problem| Error::malformed(path, number, problem))
        })
}

fn size(line: &str, order: usize) -> Parsed<usize> {
    let squeezed: String = line.split_ascii_whitespace().collect();
    (squeezed.strip_prefix(&format!("ngram{order}=")).and_then(|count| count.parse().ok()))
        .ok_or_else(|| format!("expected `ngram {order}=COUNT`, found `{line:.80}`"))
}

/// Reads a probability, `order` words and perhaps a back-off weight.
fn entry(
    line: &str,
    order: usize,
    mut take_word: impl FnMut(&str) -> Parsed<()>,
) -> Parsed<[f32; 2]> {
    let misshapen = || {
        format!(
            "expected a log probability, {order} word(s) and perhaps a back-off weight, found `{line:.80}`"
        )
    };
    let logarithm = |field: &str| match field.parse::<f32>() {
        Ok(f32::NEG_INFINITY) => Ok(IMPOSSIBLE),
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err(misshapen()),
    };
    let mut fields = line.split_ascii_whitespace();
    let probability = logarithm(fields.next().ok_or_else(misshapen)?)?;
    if probability > 0.0 {
        return Err(format!("the log probability {probability} is above 0"));
    }
    for _ in 0..order {
        take_word(fields.next().ok_or_else(misshapen)?)?;
    }
    let backoff = fields.next().map_or(Ok(0.0), logarithm)?;
    fields.next().map_or(Ok([probability, backoff]), |_| Err(misshapen()))
}
