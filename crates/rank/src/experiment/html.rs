//! The report as one page, with no script and nothing to fetch.

use std::io::{Result, Write};

use super::{Differences, Report, Row, chart};
use crate::{Breakdown, Part};

/// The page lists this many differences; the JSON has all.
const MAX_DIFFERENCES: usize = 300;

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub(super) fn write(report: &Report, page: &mut dyn Write) -> Result<()> {
    let (title, style) = (escape(&report.title), include_str!("report.css"));
    writeln!(page, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>")?;
    writeln!(page, "<meta name=viewport content='width=device-width, initial-scale=1'>")?;
    writeln!(page, "<title>{title}</title>\n<style>\n{style}</style>")?;
    writeln!(page, "<h1>{title}</h1>\n<p>{}</p>", escape(&report.design))?;
    summary(report, page)?;
    chart::write_all(&report.rankers, page)?;
    parts(report, "number of candidates", |figures| &figures.by_ambiguity, page)?;
    parts(report, "length in words", |figures| &figures.by_length, page)?;
    parts(report, "source", |figures| &figures.by_group, page)?;
    report.differences.iter().try_for_each(|differences| list(differences, page))
}

/// A table's rows start with a ranker's name.
fn table(
    report: &Report,
    heads: &[String],
    cells: impl Fn(usize, &Row) -> Vec<String>,
    page: &mut dyn Write,
) -> Result<()> {
    writeln!(
        page,
        "<div class=wide><table><thead><tr><th>Ranker<th>{}<tbody>",
        heads.join("<th>")
    )?;
    for (place, row) in report.rankers.iter().enumerate() {
        let class = if place == report.best { " class=best" } else { "" };
        let (name, note) = (escape(&row.name), escape(&row.note));
        writeln!(
            page,
            "<tr{class}><th>{name} <small>{note}</small><td>{}",
            cells(place, row).join("<td>")
        )?;
    }
    writeln!(page, "</table></div>")
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "&lt;0.001".into() } else { format!("{p:.3}") }
}

fn summary(report: &Report, page: &mut dyn Write) -> Result<()> {
    let total = &report.rankers[0].figures.total;
    let n_best = format!("{}-best", report.n);
    let heads = ["Exact match", &n_best, "Error reduction"]
        .into_iter()
        .chain(total.metrics.keys().copied());
    let heads: Vec<_> = heads.chain(["Features", "Variance", "p"]).map(str::to_owned).collect();
    let cells = |place, row: &Row| {
        let total = &row.figures.total;
        let shares = [total.exact_match, total.n_best, total.error_reduction]
            .map(|share| format!("{share:.2}"));
        let scores = total
            .metrics
            .values()
            .map(|score| format!("{score:.*}", if *score > 1.0 { 2 } else { 3 }));
        let mut variances = row.variances.clone();
        variances.sort_by(f64::total_cmp);
        let variance = variances[variances.len() / 2];
        let rest = [
            format!("{:.0}", row.features),
            if variance > 0.0 { chart::short(variance) } else { String::new() },
            if place == report.best { "best".into() } else { p_value(row.sign_test) },
        ];
        shares.into_iter().chain(scores).chain(rest).collect()
    };
    table(report, &heads, cells, page)?;
    writeln!(
        page,
        "<p>Ties are shared. A random choice has an exact match of {:.2}%, and the error reduction is \
         against that. Features are the mean over the splits, and the variance is the median. \
         p is the sign test's, against the best ranker.</p>",
        total.random
    )
}

fn parts(
    report: &Report,
    by: &str,
    of: fn(&Breakdown) -> &Vec<Part>,
    page: &mut dyn Write,
) -> Result<()> {
    let parts = of(&report.rankers[0].figures);
    if parts.len() < 2 {
        return Ok(());
    }
    writeln!(page, "<h2>Exact match by {by}</h2>")?;
    let head = |Part { label, evaluation }: &Part| {
        let (label, items, random) = (escape(label), evaluation.items, evaluation.random);
        format!("{label}<br><small>{items} items<br>random {random:.1}</small>")
    };
    let cell = |part: &Part| format!("{:.2}", part.evaluation.exact_match);
    let cells = |_, row: &Row| of(&row.figures).iter().map(cell).collect();
    table(report, &Vec::from_iter(parts.iter().map(head)), cells, page)
}

fn list(differences: &Differences, page: &mut dyn Write) -> Result<()> {
    let Differences { rankers, sign_test, items } = differences;
    let [first, second] = rankers.each_ref().map(|name| escape(name));
    let wins = items.iter().filter(|item| item.exact[0] > item.exact[1]).count();
    writeln!(page, "<h2>Where two rankers differ</h2>")?;
    writeln!(
        page,
        "<p>“{first}” does better on {wins} items and “{second}” on {} (sign test: p {}). \
         The better choice is shaded.",
        items.len() - wins,
        p_value(*sign_test)
    )?;
    if items.len() > MAX_DIFFERENCES {
        writeln!(page, "These are the first {MAX_DIFFERENCES}; report.json has all.")?;
    }
    writeln!(
        page,
        "</p><div class=wide><table class=texts><thead><tr><th>Item<th>{first}<th>{second}<tbody>"
    )?;
    for item in items.iter().take(MAX_DIFFERENCES) {
        let [group, id, reference] =
            [&item.group, &item.id, &item.reference].map(|text| escape(text));
        write!(page, "<tr><td><small>{group} {id}</small> {reference}")?;
        for (side, choice) in item.choices.iter().enumerate() {
            let class = if item.exact[side] > item.exact[1 - side] { " class=better" } else { "" };
            let tied =
                if item.exact[side].fract() > 0.0 { " <small>(in a tie)</small>" } else { "" };
            write!(page, "<td{class}>{}{tied}", escape(choice))?;
        }
        writeln!(page)?;
    }
    writeln!(page, "</table></div>")
}
