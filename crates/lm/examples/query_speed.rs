//! Times word-by-word queries on one thread, as a beam search makes them.
//!
//! Usage: `query_speed MODEL TEXT`. Prints the seconds and the sum of the scores.

use std::path::PathBuf;
use std::time::Instant;

use locute_lm::{Model, Tokenization};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [model, text] = &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] else {
        return Err("usage: query_speed MODEL TEXT".into());
    };
    let model = Model::open(model)?.with_tokenization(Tokenization::Pretokenized);
    let sentences =
        Vec::from_iter(locute_files::read_text(text)?.lines().map(|line| model.words(line)));

    let started = Instant::now();
    let mut total = 0.0;
    for words in &sentences {
        let mut state = model.start();
        for &word in words {
            let score;
            (score, state) = model.advance(state, word);
            total += f64::from(score);
        }
        total += f64::from(model.finish(state));
    }
    println!("{} {total}", started.elapsed().as_secs_f64());
    Ok(())
}
