//! Derivations, meanings and dependency trees as SVG, for the workbench and for notebooks.

use std::fmt::Write;

use locute_chart::links;
use locute_dependency::Sentence;
use locute_mrs::{Mrs, normalize_predicate};
use locute_tsdb::{Derivation, Node};

/// The font is monospaced, so that a label's width is known without measuring it.
const LETTER: f32 = 7.3;
const GAP: f32 = 14.0;
const ROW: f32 = 34.0;
const ARC_STEP: f32 = 22.0;

#[derive(Default)]
struct Canvas {
    shapes: String,
    width: f32,
    height: f32,
}

fn width(label: &str) -> f32 {
    // East Asian letters are twice as wide.
    let cells: usize = label.chars().map(|letter| 1 + usize::from(letter >= '\u{2e80}')).sum();
    cells as f32 * LETTER + GAP
}

impl Canvas {
    fn text(&mut self, x: f32, y: f32, label: &str, style: &str) {
        let printable = label.replace(char::is_control, " ");
        let escaped = printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let _ = write!(self.shapes, r#"<text x="{x:.1}" y="{y:.1}" {style}>{escaped}</text>"#);
        self.width = self.width.max(x + width(label) / 2.0);
        self.height = self.height.max(y + GAP / 2.0);
    }

    fn line(&mut self, path: std::fmt::Arguments) {
        let _ = write!(
            self.shapes,
            r#"<path d="{path}" fill="none" stroke="currentColor" opacity=".45"/>"#
        );
    }

    fn finish(self) -> String {
        let Self { shapes, width, height } = self;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="ui-monospace,monospace" font-size="12" text-anchor="middle" fill="currentColor">{shapes}</svg>"#
        )
    }

    /// Draws a subtree from `left` on, and gives the middle of its top.
    fn subtree(&mut self, node: &Node, left: f32, y: f32) -> f32 {
        let mut next = left + (span(node) - span_below(node)) / 2.0;
        let mut middles = Vec::new();
        for daughter in &node.daughters {
            middles.push(self.subtree(daughter, next, y + ROW));
            next += span(daughter);
        }
        if let Some(word) = &node.terminal {
            middles.push(next + width(&word.form) / 2.0);
            self.text(middles[middles.len() - 1], y + ROW, &word.form, r#"font-weight="bold""#);
        }
        let half = width(&node.entity) / 2.0;
        let middle = middles.iter().sum::<f32>() / middles.len().max(1) as f32;
        let middle = middle.min(left + span(node) - half).max(left + half);
        for below in middles {
            self.line(format_args!("M{middle:.1} {:.1}L{below:.1} {:.1}", y + 5.0, y + ROW - 13.0));
        }
        self.text(middle, y, &node.entity, "");
        middle
    }
}

fn span(node: &Node) -> f32 {
    width(&node.entity).max(span_below(node))
}

fn span_below(node: &Node) -> f32 {
    node.daughters.iter().map(span).chain(node.terminal.iter().map(|word| width(&word.form))).sum()
}

/// A derivation, with its rules and entries.
pub fn derivation(derivation: &Derivation) -> String {
    let mut canvas = Canvas::default();
    canvas.subtree(&derivation.top, 0.0, GAP);
    canvas.finish()
}

/// A meaning as a graph of relations, in the manner of DMRS.
pub fn meaning(mrs: &Mrs) -> String {
    let nodes = mrs.relations.iter().map(|relation| {
        let constant = relation.constant.as_ref().map(|text| format!("({text})"));
        let own = relation.argument("ARG0").filter(|_| !relation.is_quantifier());
        let properties = own.iter().flat_map(|&var| &mrs[var].properties);
        let shown = properties
            .filter(|(_, value)| value != "-")
            .map(|(name, value)| format!("{name} {value}"));
        let name =
            normalize_predicate(&relation.predicate).to_owned() + &constant.unwrap_or_default();
        std::iter::once(name).chain(shown).collect()
    });
    let arc = |link: links::Link| {
        (link.from, link.to, format!("{}/{}", link.role, link.scope.to_uppercase()))
    };
    arcs(&nodes.collect::<Vec<_>>(), links::of(mrs).into_iter().map(arc).collect())
}

/// A sentence, with its dependencies.
pub fn sentence(sentence: &Sentence) -> String {
    let (tree, positions) = (&sentence.tree, sentence.positions());
    let words = sentence.order.iter().zip(&sentence.forms);
    let nodes = words.map(|(&node, form)| vec![form.clone(), tree.words()[node].upos.clone()]);
    let arc = |node: usize| {
        Some((positions[tree.head(node)?], positions[node], tree.words()[node].relation.clone()))
    };
    arcs(&nodes.collect::<Vec<_>>(), (0..positions.len()).filter_map(arc).collect())
}

/// A row of nodes, each a column of labels, with labelled arrows above it.
fn arcs(nodes: &[Vec<String>], mut arcs: Vec<(usize, usize, String)>) -> String {
    const NARROWEST: f32 = 76.0;
    arcs.sort_by_key(|&(from, to, _)| from.abs_diff(to));
    // The highest arc so far over each gap between two nodes.
    let mut heights = vec![0.0_f32; nodes.len()];
    let mut lift = |&(from, to, _): &(usize, usize, String)| {
        let gaps = &mut heights[from.min(to)..from.max(to)];
        let height = gaps.iter().copied().fold(0.0, f32::max) + ARC_STEP;
        gaps.fill(height);
        height
    };
    let lifts: Vec<f32> = arcs.iter().map(&mut lift).collect();
    let base = lifts.iter().copied().fold(0.0, f32::max) + GAP;
    let (mut canvas, mut left, mut middles) = (Canvas::default(), 0.0, Vec::new());
    for labels in nodes {
        let half = labels.iter().map(|label| width(label)).fold(NARROWEST, f32::max) / 2.0;
        for (row, label) in labels.iter().enumerate() {
            let style =
                if row == 0 { r#"font-weight="bold""# } else { r#"font-size="10" opacity=".7""# };
            canvas.text(left + half, base + GAP * (row + 1) as f32, label, style);
        }
        middles.push(left + half);
        left += 2.0 * half;
    }
    for ((from, to, label), lift) in arcs.iter().zip(lifts) {
        let side = if from < to { 1.0 } else { -1.0 };
        let shift = side * (32.0 - lift / ARC_STEP * 7.0).max(2.0);
        let (start, end, top) = (middles[*from] + shift, middles[*to] - shift, base - lift);
        canvas.line(format_args!("M{start:.1} {base}V{top}H{end:.1}V{base}m-3 -6l3 6l3 -6"));
        canvas.text(start.midpoint(end), top - 3.0, label, r#"font-size="10""#);
    }
    canvas.finish()
}
