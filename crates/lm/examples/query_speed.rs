//! Times queries on one thread: word by word, as in a beam search, and then by whole sentences.
//!
//! Usage: `query_speed MODEL TEXT`. Prints the seconds and the sum of the scores for each way.

use std::path::PathBuf;
use std::time::Instant;

use locute_lm::{Model, Tokenization, WordId};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [model, text] = &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] else {
        return Err("usage: query_speed MODEL TEXT".into());
    };
    let model = Model::open(model)?.with_tokenization(Tokenization::Pretokenized);
    let sentences =
        Vec::from_iter(locute_files::read_text(text)?.lines().map(|line| model.words(line)));

    let word_by_word = |words: &[WordId]| {
        let (score, state) = model.advance_over(model.start(), words);
        score + model.finish(state)
    };
    time(&sentences, word_by_word);
    time(&sentences, |words| model.score_words(words));
    println!();
    Ok(())
}

fn time(sentences: &[Vec<WordId>], score: impl Fn(&[WordId]) -> f32) {
    let started = Instant::now();
    let total: f64 = sentences.iter().map(|words| f64::from(score(words))).sum();
    print!("{} {total} ", started.elapsed().as_secs_f64());
}
