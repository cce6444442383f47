use locute_rank::{Evaluation, Training};

use crate::{lists_of, sample};

#[test]
fn the_default_learner_finds_hidden_weights() {
    let lists = lists_of(&sample(300, 1));
    let model = Training::default().train(&lists).unwrap().model().finish();
    let held_out = Evaluation::of(&model, &lists_of(&sample(200, 2)), 5);
    assert!(held_out.exact_match > 85.0 && held_out.random < 10.0, "{held_out:?}");
}
