//! Feature selection by grafting (Perkins, Lacker and Theiler 2003).

use super::fit::Fit;
use super::lbfgs::Stop;
use super::problem::Problem;
use super::tune::Solver;
use super::{Penalty, Prepared};

/// Each round adds this share of the features so far, so that the rounds are few.
const GROWTH: f64 = 0.2;
const ROUGH: Stop = Stop { tolerance: 1e-3, max_iterations: 30 };
/// Features can lose their weight again, so the budget alone does not end the search.
const MAX_ROUNDS: usize = 200;

/// Up to `budget` features. Fewer, if no other's slope exceeds what the L1 penalty would charge.
pub(super) fn select(
    prepared: &Prepared,
    all: &Problem,
    budget: usize,
    variance: f64,
) -> Vec<usize> {
    let (leads, mut scratch) = (all.leads(), all.scratch());
    let mut weights = vec![0.0; prepared.allowed.len()];
    let mut chosen = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let mut slopes = vec![0.0; all.columns()];
        all.differentiate(
            prepared.loss(),
            &all.column_weights(&weights),
            &mut slopes,
            &mut scratch,
        );
        let worthwhile = |&c: &usize| weights[leads[c]] == 0.0 && slopes[c].abs() * variance > 1.0;
        let mut steepest: Vec<_> = (0..all.columns()).filter(worthwhile).collect();
        steepest.sort_by(|&a, &b| slopes[b].abs().total_cmp(&slopes[a].abs()));
        steepest.truncate(((chosen.len() as f64 * GROWTH) as usize + 1).min(budget - chosen.len()));
        let before = chosen.clone();
        chosen.extend(steepest.iter().map(|&column| leads[column]));
        if steepest.is_empty() || chosen.len() == budget {
            break;
        }
        let mut active = vec![false; weights.len()];
        chosen.iter().for_each(|&feature| active[feature] = true);
        let problem = Problem::new(all.items.clone(), &active, prepared.fixed);
        let mut fit = Fit::new(problem, prepared.loss(), Penalty::L1);
        fit.weights = fit.problem.column_weights(&weights);
        fit.solve(variance, ROUGH);
        weights = fit.feature_weights();
        chosen.retain(|&feature| weights[feature] != 0.0);
        if chosen == before {
            break;
        }
    }
    chosen
}
