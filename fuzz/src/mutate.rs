//! Edits of whole words and lines. Unlike edits of bytes, these often keep the syntax right, and so
//! reach the code behind a parser.

/// Moves, copies or drops a word or a line.
pub fn mutated(input: &[u8], seed: u32) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let is_in_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-*#".contains(byte);
    let mut pieces: Vec<&[u8]> = match random.u8(..3) {
        0 => input.split_inclusive(|&byte| byte == b'\n').collect(),
        _ => input.chunk_by(|a, b| is_in_word(a) == is_in_word(b)).collect(),
    };
    if pieces.len() > 1 {
        // Words and the gaps between them alternate, so an even distance pairs like with like.
        let at = random.usize(..pieces.len());
        let other = (random.usize(..pieces.len()) & !1 | at & 1).min(pieces.len() - 1);
        match random.u8(..6) {
            0 => drop(pieces.drain(at..(at + random.usize(1..=2)).min(pieces.len()))),
            1 => pieces.swap(at, other),
            2 => pieces.insert(at, pieces[other]),
            _ => pieces[at] = pieces[other],
        }
    }
    pieces.concat()
}
