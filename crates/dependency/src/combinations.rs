//! The best ways to make many independent choices.

/// One option of each choice, and what they cost together.
#[derive(Clone, Default)]
pub(crate) struct Combination {
    pub(crate) cost: f32,
    /// `(choice, option)`, where the option is not the first.
    departures: Vec<(usize, usize)>,
}

impl Combination {
    pub(crate) fn option(&self, choice: usize) -> usize {
        self.departures.iter().find(|(found, _)| *found == choice).map_or(0, |(_, option)| *option)
    }
}

/// The `count` cheapest combinations that cost at most `limit`, cheapest first. Each choice lists
/// the scores of its options, best first; an option costs what it lacks of the best.
pub(crate) fn cheapest(
    choices: impl Iterator<Item = impl Iterator<Item = f32>>,
    count: usize,
    limit: f32,
) -> Vec<Combination> {
    let mut kept = vec![Combination::default()];
    for (choice, mut scores) in choices.enumerate() {
        let Some(best) = scores.next() else { continue };
        let known = kept.len();
        let limit = if known < count { limit } else { kept[known - 1].cost };
        for (score, option) in scores.zip(1..) {
            for index in 0..known.min(count / option) {
                let cost = kept[index].cost + best - score;
                if cost <= limit {
                    kept.push(Combination {
                        cost,
                        departures: [&kept[index].departures[..], &[(choice, option)]].concat(),
                    });
                }
            }
        }
        kept.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        kept.truncate(count);
    }
    kept
}

#[test]
fn combinations_come_cheapest_first() {
    let choices = [vec![0.0, -1.0, -10.0], vec![], vec![5.0, 2.5]];
    let found = cheapest(choices.into_iter().map(Vec::into_iter), 5, f32::INFINITY);
    let found: Vec<_> =
        found.iter().map(|found| (found.cost, found.option(0), found.option(2))).collect();
    assert_eq!(found, [(0.0, 0, 0), (1.0, 1, 0), (2.5, 0, 1), (3.5, 1, 1), (10.0, 2, 0)]);
}
