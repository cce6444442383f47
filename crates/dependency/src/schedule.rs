//! The order in which a learner sees its examples.

/// Each of `count` indices once an epoch, shuffled, with a pace that falls evenly from 1 to 0.
pub(crate) fn schedule(
    count: usize,
    epochs: usize,
    seed: u64,
) -> impl Iterator<Item = (usize, f32)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let indices = (0..epochs).flat_map(move |_| {
        let mut indices: Vec<_> = (0..count).collect();
        random.shuffle(&mut indices);
        indices
    });
    indices
        .enumerate()
        .map(move |(step, index)| (index, 1.0 - step as f32 / (count * epochs) as f32))
}
