use super::maxent::WithMargin;
use super::problem::{Fixed, Loss, Problem};
use super::svm::{SquaredHinge, levels};
use super::{Ranks, Target};
use crate::random::Random;
use crate::{CandidateLists, FeatureSink, ItemBuilder, ListsBuilder, Symbol};

/// Items of 3 to 80 candidates with three grades, so that both ways to sum pairs are used.
fn random_lists() -> CandidateLists {
    let mut random = Random::new(1, 0);
    let (mut lists, mut item) = (ListsBuilder::default(), ItemBuilder::default());
    for size in [3, 9, 20, 80] {
        for candidate in 0..size {
            item.candidate("", (candidate % 3) as f32 / 2.0);
            item.add(&[Symbol::new("dense")], random.signed() as f32);
            for _ in 0..4 {
                item.add(&[Symbol::new(&random.below(9).to_string())], 1.0);
            }
        }
        lists.push(&item.finish(Default::default()));
    }
    lists.finish()
}

#[test]
fn gradients_equal_finite_differences() {
    let graded = random_lists();
    let [binary, ordinal] =
        [Ranks::Binary, Ranks::Ordinal].map(|r| graded.regraded(|item| levels(&item, r)));
    let cases: [(&CandidateLists, &dyn Loss); 7] = [
        (&graded, &Target::Each),
        (&graded, &Target::Any),
        (&graded, &Target::Counts),
        (&graded, &Target::Shares),
        (&graded, &WithMargin { target: Target::Any, margin: 2.0 }),
        (&binary, &SquaredHinge),
        (&ordinal, &SquaredHinge),
    ];
    for (lists, loss) in cases {
        let selected: Vec<_> = (0..lists.features().len()).map(|feature| feature != 1).collect();
        let fixed = Some(Fixed { feature: 1, weight: 0.7 });
        let problem = Problem::new(lists.items().collect(), &selected, fixed);
        let at = |weights: &[f64]| {
            let mut gradient = vec![0.0; weights.len()];
            (problem.differentiate(loss, weights, &mut gradient, &mut problem.scratch()), gradient)
        };
        let weights: Vec<_> = (0..problem.columns()).map(|column| (column as f64).sin()).collect();
        assert_eq!(weights.len(), 9);
        for (column, slope) in at(&weights).1.into_iter().enumerate() {
            let moved = |by| {
                let mut weights = weights.clone();
                weights[column] += by;
                at(&weights).0
            };
            let measured = (moved(1e-6) - moved(-1e-6)) / 2e-6;
            assert!((measured - slope).abs() < 1e-4 * (1.0 + slope.abs()), "{measured} {slope}");
        }
    }
}

#[test]
fn a_margin_makes_the_worse_mistake_cost_more() {
    let lists = random_lists();
    let mut slopes = [0.0; 3];
    WithMargin { target: Target::Any, margin: 2.0 }.differentiate(&lists.item(0), &mut slopes);
    // The grades are 0, 0.5 and 1.
    assert!((slopes[0] / slopes[1] - std::f64::consts::E).abs() < 1e-9, "{slopes:?}");
}

#[test]
fn the_hinge_loss_equals_the_sum_over_all_pairs() {
    for ranks in [Ranks::Binary, Ranks::Ordinal] {
        for item in random_lists().regraded(|item| levels(&item, ranks)).items() {
            let mut scores: Vec<_> = (0..item.len()).map(|c| (c * c % 7) as f64 / 2.0).collect();
            let mut expected = 0.0;
            for (better, level) in scores.iter().zip(item.grades()) {
                for (worse, _) in
                    scores.iter().zip(item.grades()).filter(|(_, other)| *other < level)
                {
                    expected += (1.0 - better + worse).max(0.0).powi(2);
                }
            }
            assert!((SquaredHinge.differentiate(&item, &mut scores) - expected).abs() < 1e-8);
        }
    }
}
