//! Finds a one-to-one map from the edges and variables of one graph into another's.
//!
//! Edges are taken in an order in which each shares a variable with an earlier one, so most have one
//! candidate. A dead end jumps back to the latest choice that had a part in it (Prosser's
//! conflict-directed backjumping), which passes over repeated predicates that are not to blame.
//! If that does not settle it soon, candidates are first narrowed by arc consistency.

use crate::Var;
use crate::graph::{Edge, Graph, Kind};

/// What may be mapped to what, apart from the shape of the graphs.
pub(crate) trait Fit {
    fn edges(&self, input: &Edge, output: &Edge) -> bool;
    fn variables(&self, input: Var, output: Var) -> bool;
}

/// The furthest that a failed search got.
pub(crate) struct DeadEnd {
    /// The input edge that found no counterpart.
    pub(crate) edge: usize,
    /// The counterparts of input variables at that moment.
    pub(crate) images: Vec<Option<Var>>,
    /// Whether each output edge was taken.
    pub(crate) taken: Vec<bool>,
}

/// How many dead ends the plain search may meet before narrowing pays.
const PLAIN_PATIENCE: usize = 100;
/// How many times narrowing passes over the graph, at most.
const NARROWING_ROUNDS: usize = 8;

/// Gives up, as if there were no map, after a number of dead ends that is linear in the size. Only
/// many interchangeable edges that compete for too few counterparts come near it.
pub(crate) fn align(input: &Graph, output: &Graph, fit: &impl Fit) -> Result<(), DeadEnd> {
    let mut order = connected_order(input);
    let mut patience = PLAIN_PATIENCE;
    let Err(dead_end) = search(input, output, fit, &order, None, &mut patience) else {
        return Ok(());
    };
    if patience > 0 {
        return Err(dead_end);
    }
    let domains = narrowed(input, output, fit);
    if domains.iter().any(Vec::is_empty) {
        return Err(dead_end);
    }
    order.sort_by_key(|&edge| domains[edge].len());
    search(input, output, fit, &order, Some(&domains), &mut (PLAIN_PATIENCE * order.len()))
}

/// For each input edge, the output edges whose variables suit its neighbours too.
fn narrowed(input: &Graph, output: &Graph, fit: &impl Fit) -> Vec<Vec<usize>> {
    let candidates = |edge: &Edge| {
        let fits = |other: &Edge| {
            let mut ends = input.ends(edge).iter();
            edge.kind == other.kind
                && fit.edges(edge, other)
                && ends.all(|&(role, var)| {
                    output.end(other, role).is_some_and(|to| fit.variables(var, to))
                })
        };
        (0..output.edges.len()).filter(|&other| fits(&output.edges[other])).collect()
    };
    let mut domains: Vec<Vec<usize>> = input.edges.iter().map(candidates).collect();
    let incidence = input.incidence();
    for _ in 0..NARROWING_ROUNDS {
        let before: usize = domains.iter().map(Vec::len).sum();
        for var in (0..input.mrs.variables.len() as u32).map(Var) {
            let mentions = || {
                incidence.of(var).iter().flat_map(|&edge| {
                    let ends = input.ends(&input.edges[edge]).iter();
                    ends.filter(|end| end.1 == var).map(move |&(role, _)| (edge, role))
                })
            };
            let image = |other: usize, role| {
                output.end(&output.edges[other], role).expect("candidates have every role").index()
            };
            // How many of the mentions, from the first on, each output variable can serve.
            let mut served = vec![0; output.mrs.variables.len()];
            for (earlier, (edge, role)) in mentions().enumerate() {
                for &other in &domains[edge] {
                    let count = &mut served[image(other, role)];
                    *count += usize::from(*count == earlier);
                }
            }
            let all = mentions().count();
            for (edge, role) in mentions() {
                domains[edge].retain(|&other| served[image(other, role)] == all);
            }
        }
        if before == domains.iter().map(Vec::len).sum::<usize>() {
            break;
        }
    }
    domains
}

fn search(
    input: &Graph,
    output: &Graph,
    fit: &impl Fit,
    order: &[usize],
    domains: Option<&[Vec<usize>]>,
    patience: &mut usize,
) -> Result<(), DeadEnd> {
    let size = order.len();
    let words = size.div_ceil(64);
    let incidence = output.incidence();
    let every_edge: Vec<usize> = (0..output.edges.len()).collect();
    let mut search = Search {
        input,
        output,
        images: vec![None; input.mrs.variables.len()],
        bound_at: vec![0; input.mrs.variables.len()],
        variable_taken_at: vec![None; output.mrs.variables.len()],
        edge_taken_at: vec![None; output.edges.len()],
    };
    let mut chosen = vec![0; size];
    let mut tried = vec![0; size];
    // For each step, the set of earlier steps that ruled out one of its candidates.
    let mut culprits = vec![0u64; size * words];
    let mut furthest: Option<(usize, DeadEnd)> = None;
    let mut step = 0;
    while step < size {
        let edge = &input.edges[order[step]];
        let (earlier, own) = culprits[..(step + 1) * words].split_at_mut(step * words);
        let mut blame = |culprit: usize| own[culprit / 64] |= 1 << (culprit % 64);
        let mut candidates = &every_edge[..];
        for (_, var) in input.ends(edge) {
            if let Some(image) = search.images[var.index()] {
                blame(search.bound_at[var.index()]);
                candidates = std::cmp::min_by_key(candidates, incidence.of(image), |c| c.len());
            }
        }
        let candidates = domains.map_or(candidates, |domains| &domains[order[step]]);
        let found = (tried[step]..candidates.len())
            .find(|&at| search.bind(step, edge, candidates[at], fit, &mut blame));
        if let Some(at) = found {
            (chosen[step], tried[step]) = (candidates[at], at + 1);
            step += 1;
            continue;
        }

        if furthest.as_ref().is_none_or(|&(reached, _)| step > reached) {
            let taken = search.edge_taken_at.iter().map(Option::is_some).collect();
            furthest =
                Some((step, DeadEnd { edge: order[step], images: search.images.clone(), taken }));
        }
        *patience -= 1;
        let latest = (0..step).rev().find(|culprit| own[culprit / 64] >> (culprit % 64) & 1 == 1);
        let Some(latest) = latest.filter(|_| *patience > 0) else {
            return Err(furthest.expect("a dead end was just recorded").1);
        };
        for (kept, passed_on) in earlier[latest * words..].iter_mut().zip(own) {
            *kept |= *passed_on;
        }
        culprits[(latest + 1) * words..(step + 1) * words].fill(0);
        tried[latest + 1..=step].fill(0);
        for undone in latest..step {
            search.edge_taken_at[chosen[undone]] = None;
            search.unbind(undone, &input.edges[order[undone]]);
        }
        step = latest;
    }
    Ok(())
}

/// The hook first, then breadth first along shared variables.
fn connected_order(graph: &Graph) -> Vec<usize> {
    let incidence = graph.incidence();
    let size = graph.edges.len();
    let mut order: Vec<_> = (0..size).filter(|&e| graph.edges[e].kind == Kind::Hook).collect();
    let mut is_placed: Vec<_> = graph.edges.iter().map(|edge| edge.kind == Kind::Hook).collect();
    let mut is_followed = vec![false; graph.mrs.variables.len()];
    for next in 0..size {
        if next == order.len() {
            let seed = is_placed.iter().position(|placed| !placed).expect("some edge is left");
            is_placed[seed] = true;
            order.push(seed);
        }
        for &(_, var) in graph.ends(&graph.edges[order[next]]) {
            if !std::mem::replace(&mut is_followed[var.index()], true) {
                let edges = incidence.of(var).iter();
                order.extend(edges.filter(|&&edge| !std::mem::replace(&mut is_placed[edge], true)));
            }
        }
    }
    order
}

struct Search<'a> {
    input: &'a Graph<'a>,
    output: &'a Graph<'a>,
    images: Vec<Option<Var>>,
    /// The step that gave each input variable its image.
    bound_at: Vec<usize>,
    variable_taken_at: Vec<Option<usize>>,
    edge_taken_at: Vec<Option<usize>>,
}

impl Search<'_> {
    /// Maps `edge` to the output's edge number `candidate`, or changes nothing.
    fn bind(
        &mut self,
        step: usize,
        edge: &Edge,
        candidate: usize,
        fit: &impl Fit,
        blame: &mut impl FnMut(usize),
    ) -> bool {
        let other = &self.output.edges[candidate];
        let pairs = || {
            let (input, output) = (self.input, self.output);
            input.ends(edge).iter().map(move |&(role, var)| (var, output.end(other, role)))
        };
        let agrees = |(var, image): (Var, Option<Var>)| {
            image.is_some() && self.images[var.index()].is_none_or(|known| Some(known) == image)
        };
        if edge.kind != other.kind || !pairs().all(agrees) || !fit.edges(edge, other) {
            return false;
        }
        let pairs = self.input.ends(edge).iter();
        let pairs = pairs.filter_map(|&(role, var)| Some((var, self.output.end(other, role)?)));
        let mut obstacle = self.edge_taken_at[candidate];
        for (var, image) in pairs {
            match (self.images[var.index()], self.variable_taken_at[image.index()]) {
                (Some(known), _) if known == image => {}
                (None, None) if fit.variables(var, image) => {
                    self.images[var.index()] = Some(image);
                    self.bound_at[var.index()] = step;
                    self.variable_taken_at[image.index()] = Some(step);
                }
                (None, Some(taker)) if taker < step && fit.variables(var, image) => {
                    obstacle = Some(obstacle.map_or(taker, |other| other.min(taker)));
                }
                _ => {
                    self.unbind(step, edge);
                    return false;
                }
            }
        }
        match obstacle {
            Some(culprit) => {
                blame(culprit);
                self.unbind(step, edge);
            }
            None => self.edge_taken_at[candidate] = Some(step),
        }
        obstacle.is_none()
    }

    fn unbind(&mut self, step: usize, edge: &Edge) {
        for (_, var) in self.input.ends(edge) {
            if self.bound_at[var.index()] == step
                && let Some(image) = self.images[var.index()].take()
            {
                self.variable_taken_at[image.index()] = None;
            }
        }
    }
}
