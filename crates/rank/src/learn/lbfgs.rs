//! Limited-memory BFGS (Nocedal 1980), with the orthant-wise treatment of an L1 term of Andrew and
//! Gao (2007).

use std::collections::VecDeque;

const MEMORY: usize = 6;
/// Progress is judged over this many iterations.
const PATIENCE: usize = 5;
const SUFFICIENT_DECREASE: f64 = 1e-4;
const MAX_BACKTRACKS: usize = 60;

pub(super) struct Minimizer {
    /// The weight of each variable's absolute value in the objective; empty for none.
    pub(super) l1: Vec<f64>,
    pub(super) stop: Stop,
}

#[derive(Clone, Copy)]
pub(super) struct Stop {
    /// Stop when the objective falls by less than this share in an iteration.
    pub(super) tolerance: f64,
    pub(super) max_iterations: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Minimum {
    pub(super) objective: f64,
    pub(super) iterations: usize,
}

/// A step, and the change of the gradient over it. Single precision halves the memory traffic,
/// which is most of the cost, and only the direction of search depends on it.
#[derive(Default)]
struct Correction {
    step: Vec<f32>,
    change: Vec<f32>,
    curvature: f64,
}

impl Minimizer {
    /// Moves `x` to a minimum. `smooth` gives the objective without the L1 term and sets its
    /// gradient.
    pub(super) fn minimize(
        &self,
        x: &mut Vec<f64>,
        mut smooth: impl FnMut(&[f64], &mut [f64]) -> f64,
    ) -> Minimum {
        let l1_term = |x: &[f64]| x.iter().zip(&self.l1).map(|(x, l1)| x.abs() * l1).sum::<f64>();
        let mut gradient = vec![0.0; x.len()];
        let mut objectives = vec![smooth(x, &mut gradient) + l1_term(x)];
        let (mut next, mut next_gradient) = (x.clone(), gradient.clone());
        let (mut descent, mut direction) = (Vec::new(), Vec::new());
        let mut history = VecDeque::new();
        while objectives.len() <= self.stop.max_iterations && !self.converged(&objectives) {
            self.steepest_descent(x, &gradient, &mut descent);
            direction.clone_from(&descent);
            apply_inverse_hessian(&history, &mut direction);
            let slope = dot(&descent, &direction);
            if slope.is_nan() || slope <= 0.0 {
                break;
            }
            let objective = objectives[objectives.len() - 1];
            let mut length = if history.is_empty() { slope.sqrt().recip().min(1.0) } else { 1.0 };
            let accepted = (0..MAX_BACKTRACKS).find_map(|_| {
                self.step(x, &direction, &descent, length, &mut next);
                let reached = smooth(&next, &mut next_gradient) + l1_term(&next);
                let enough = reached <= objective - SUFFICIENT_DECREASE * length * slope;
                // The minimum of the parabola through what is known, within safe bounds.
                let parabola = 0.5 * length * slope / (reached - objective + length * slope);
                length *= if parabola > 0.1 { parabola.min(0.5) } else { 0.1 };
                enough.then_some(reached)
            });
            let Some(reached) = accepted else { break };
            objectives.push(reached);
            remember(&mut history, [&next, x], [&next_gradient, &gradient]);
            std::mem::swap(x, &mut next);
            std::mem::swap(&mut gradient, &mut next_gradient);
        }
        Minimum { objective: objectives[objectives.len() - 1], iterations: objectives.len() - 1 }
    }

    fn converged(&self, objectives: &[f64]) -> bool {
        objectives.last_chunk::<{ PATIENCE + 1 }>().is_some_and(|[before, .., now]| {
            before - now <= self.stop.tolerance * PATIENCE as f64 * now.abs()
        })
    }

    fn steepest_descent(&self, x: &[f64], gradient: &[f64], descent: &mut Vec<f32>) {
        descent.clear();
        if self.l1.is_empty() {
            return descent.extend(gradient.iter().map(|&slope| -slope as f32));
        }
        descent.extend(x.iter().zip(gradient).zip(&self.l1).map(|((&x, &slope), &l1)| {
            let pull = if x == 0.0 { -slope.clamp(-l1, l1) } else { l1.copysign(x) };
            -(slope + pull) as f32
        }));
    }

    fn step(&self, x: &[f64], direction: &[f32], descent: &[f32], length: f64, next: &mut [f64]) {
        for ((next, x), &direction) in next.iter_mut().zip(x).zip(direction) {
            *next = x + length * f64::from(direction);
        }
        if !self.l1.is_empty() {
            // The objective is smooth only within an orthant, so no variable may cross zero.
            for ((next, &x), &descent) in next.iter_mut().zip(x).zip(descent) {
                let side = if x == 0.0 { f64::from(descent) } else { x };
                *next = if *next * side > 0.0 { *next } else { 0.0 };
            }
        }
    }
}

fn remember(history: &mut VecDeque<Correction>, points: [&[f64]; 2], gradients: [&[f64]; 2]) {
    let reused = if history.len() == MEMORY { history.pop_front() } else { None };
    let mut latest = reused.unwrap_or_default();
    for (difference, [new, old]) in [(&mut latest.step, points), (&mut latest.change, gradients)] {
        difference.clear();
        difference.extend(new.iter().zip(old).map(|(new, old)| (new - old) as f32));
    }
    latest.curvature = dot(&latest.step, &latest.change);
    // Where the objective is not convex, the pair would point uphill.
    if latest.curvature > 0.0 {
        history.push_back(latest);
    }
}

fn apply_inverse_hessian(history: &VecDeque<Correction>, vector: &mut [f32]) {
    let Some(latest) = history.back() else { return };
    let mut shares = [0.0; MEMORY];
    for (pair, share) in history.iter().zip(&mut shares).rev() {
        *share = dot(&pair.step, vector) / pair.curvature;
        add_scaled(vector, -*share, &pair.change);
    }
    let scale = (latest.curvature / dot(&latest.change, &latest.change)) as f32;
    vector.iter_mut().for_each(|value| *value *= scale);
    for (pair, share) in history.iter().zip(shares) {
        add_scaled(vector, share - dot(&pair.change, vector) / pair.curvature, &pair.step);
    }
}

fn add_scaled(sum: &mut [f32], factor: f64, vector: &[f32]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor as f32 * value);
}

/// Sums in independent lanes, which vectorizes, and in blocks, which bounds the rounding.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    const LANES: usize = 16;
    let block = |(a, b): (&[f32], &[f32])| {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        let mut lanes = [0.0; LANES];
        for (a, b) in a.iter().zip(b) {
            (0..LANES).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        lanes.into_iter().chain(rest).map(f64::from).sum::<f64>()
    };
    a.chunks(4096).zip(b.chunks(4096)).map(block).sum()
}
