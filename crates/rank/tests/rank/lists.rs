use locute_rank::{CandidateLists, Outcome, Training};

use crate::{add_features, lists_of, sample};

#[test]
fn packed_scores_equal_the_scorers_up_to_a_constant() {
    let items = sample(30, 1);
    let lists = lists_of(&items);
    let model = Training::default().train(&lists).unwrap().model().finish();
    let weights = lists.weights(&model);
    for (item, candidates) in lists.items().zip(&items) {
        let offsets: Vec<_> = (item.scores(&weights).iter().zip(candidates))
            .map(|(packed, (_, features))| {
                let mut scorer = model.scorer();
                add_features(&mut scorer, features);
                scorer.score() - packed
            })
            .collect();
        assert!(offsets.iter().all(|offset| (offset - offsets[0]).abs() < 1e-9), "{offsets:?}");
    }
}

#[test]
fn constant_features_are_dropped_and_the_others_kept_exactly() {
    let lists = lists_of(&[vec![
        (1.0, vec![(7, 1.0), (1, 1.0), (1, 1.0), (2, 1e9), (3, 0.0)]),
        (0.0, vec![(7, 1.0), (1, 1.0), (2, 1e-9)]),
    ]]);
    assert_eq!([lists.features().name(0), lists.features().name(1)], ["f 1", "f 2"]);
    assert_eq!(lists.features().len(), 2);
    assert_eq!(lists.item(0).features()[0], [(0, 2.0), (1, 1e9)]);
    assert_eq!(lists.item(0).features()[1], [(0, 1.0), (1, 1e-9)]);
}

#[test]
fn saved_parts_concatenate_to_the_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("part");
    let items = sample(9, 2);
    lists_of(&items[..4]).save(&path).unwrap();
    let parts = [CandidateLists::open(&path).unwrap(), lists_of(&items[4..])];
    let (joined, whole) = (CandidateLists::concatenate(&parts), lists_of(&items));
    assert_eq!(joined.keys(), whole.keys());
    assert_eq!((joined.item(5).id(), joined.item(5).text(3)), ("1", "text 1 3"));
    for (a, b) in joined.items().zip(whole.items()) {
        assert_eq!((a.grades(), a.features()), (b.grades(), b.features()));
    }
}

#[test]
fn ties_are_shared() {
    let lists = lists_of(&[[0.0, 1.0, 0.0, 0.0, 1.0].map(|grade| (grade, vec![])).to_vec()]);
    let judge = |scores: [f64; 5], n| Outcome::of(&lists.item(0), &scores, n);
    let tied = judge([2.0, 2.0, 2.0, 2.0, 0.0], 2);
    assert_eq!((tied.exact, tied.n_best, tied.random), (0.25, 0.5, 0.4));
    let behind = judge([3.0, 2.0, 2.0, 1.0, 0.0], 2);
    assert_eq!((behind.exact, behind.n_best, behind.chosen), (0.0, 0.5, 0));
    assert_eq!(judge([0.3, 0.1 + 0.2, 0.0, 0.0, 0.0], 5).exact, 0.5);
}
