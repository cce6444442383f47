//! Values worked out from the definitions. `.ci/checks/measures` compares with other implementations.

use locute_metrics::{Metric, Scorer, paired_bootstrap, sign_test, spearman, wilcoxon};

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "found {found}, expected {expected}");
}

#[test]
fn sentence_scores_follow_the_definitions() {
    let cases = [
        (Metric::Bleu, "a b c d e", "a b c d f", 100.0 * 0.2_f64.powf(0.25)),
        (Metric::Bleu, "a b", "a b c d", 100.0 / std::f64::consts::E),
        (Metric::Bleu, "Yes, 3.5 (2-1)!", "Yes , 3.5 ( 2 - 1 ) !", 100.0),
        (Metric::BleuSr, "A b", "a b", 100.0 * 0.25_f64.powf(0.25)),
        (Metric::Nist, "a b", "a b", 1.0),
        (Metric::Chrf, "a b", "ac", 25.0),
        (Metric::Ter, "c d a b", "a b c d", 25.0),
        (Metric::Ter, "a x", "a b c d", 75.0),
        (Metric::WordAccuracy, "c d a b", "a b c d", 0.0),
        (Metric::WordAccuracy, "x y z", "a", -2.0),
        (Metric::Neva, "a b d", "a b c", (2.0 / 3.0 + 0.5) / 3.0),
        (Metric::Gtm, "c d a b", "a b c d", 8.0_f64.sqrt() / 4.0),
        (Metric::Gtm, "a b c d e", "a b c x c d e", 13.0_f64.sqrt() / 6.0),
        (Metric::Meteor, "Dogs bark", "dog barked", 1.0 - 0.5 / 8.0),
        (Metric::ExactMatch, " a  b", "a b", 1.0),
        (Metric::ExactMatch, "A b", "a b", 0.0),
    ];
    for (metric, hypothesis, reference, expected) in cases {
        println!("{metric}: {hypothesis}");
        assert_near(metric.sentence(hypothesis, reference), expected);
    }
}

#[test]
fn empty_texts_get_finite_scores() {
    for metric in Metric::ALL {
        assert_eq!(metric.sentence("", "a b"), if metric == Metric::Ter { 100.0 } else { 0.0 });
        assert!(metric.sentence("a b", "").is_finite() && metric.sentence("", "").is_finite());
        assert_eq!(metric.corpus(&[""; 0], &[""; 0]), 0.0);
        assert_eq!(metric.name().parse::<Metric>().unwrap(), metric);
    }
}

#[test]
fn any_reference_may_be_matched() {
    for metric in [Metric::Bleu, Metric::Chrf, Metric::Ter, Metric::Gtm, Metric::ExactMatch] {
        let text = "the dog barks at night";
        let statistics = Scorer::new(metric, [["it rains", text]]).statistics(0, text);
        assert_near(metric.sentence_score(&statistics), metric.sentence(text, text));
    }
}

#[test]
fn small_samples_get_exact_p_values() {
    let (a, zeros) = ([1.0, 2.0, 3.0, 4.0, -0.5, 0.0], [0.0; 6]);
    assert_near(sign_test(&a, &zeros), 12.0 / 32.0);
    assert_near(wilcoxon(&a, &zeros), 4.0 / 32.0);
    assert_eq!((sign_test(&a, &a), wilcoxon(&a, &a)), (1.0, 1.0));
    assert_near(spearman(&[1.0, 2.0, 3.0], &[1.0, 9.0, 5.0]).unwrap(), 0.5);
    assert_eq!(spearman(&a, &zeros), None);
}

#[test]
fn the_bootstrap_tells_a_real_difference_from_none() {
    let scorer = Scorer::new(Metric::ExactMatch, [["a"]; 100]);
    let right = |count| scorer.all_statistics(&[vec!["a"; count], vec!["b"; 100 - count]].concat());
    let test = |a, b| paired_bootstrap(Metric::ExactMatch, &right(a), &right(b), 1000, 1);
    assert!(test(80, 50).p_value < 0.01 && test(51, 50).p_value > 0.05);
    assert_eq!(test(50, 50).p_value, 1.0);
    let (low, high) = test(80, 50).intervals[1];
    assert!((0.38..0.42).contains(&low) && (0.58..0.62).contains(&high));
}
