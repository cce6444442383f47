//! Line charts of exact match, as inline SVG.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use super::Row;
use super::html::escape;
use super::variants::TRAINING_SHARE;

/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const LEFT: f64 = 48.0;
const RIGHT: f64 = 612.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 260.0;
const LABEL_WIDTH: f64 = 48.0;

/// Each series' points, by its name.
type Chart<'a> = BTreeMap<&'a str, Vec<(f64, f64)>>;

/// One chart for each setting that some grid varies last, and one for the learning curves.
pub(super) fn write_all(rankers: &[Row], page: &mut dyn Write) -> Result<()> {
    let mut charts = BTreeMap::<&str, Chart>::new();
    for row in rankers {
        let Some(point) = &row.point else { continue };
        let (axis, x) = match point.axis == TRAINING_SHARE {
            true => ("training items", row.training_items.round()),
            false => (point.axis.as_str(), point.x),
        };
        let series = charts.entry(axis).or_default().entry(&point.series).or_default();
        series.push((x, row.figures.total.exact_match));
        series.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    charts.iter().try_for_each(|(axis, chart)| write(&escape(axis), chart, page))
}

/// A whole number in full, and another with three significant digits.
pub(super) fn short(number: f64) -> String {
    let rounded = format!("{number:.2e}").parse().unwrap_or(number);
    if number.fract() == 0.0 { number } else { rounded }.to_string()
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

fn write(axis: &str, chart: &Chart, page: &mut dyn Write) -> Result<()> {
    let points = || chart.values().flatten();
    let (first, last) = range(points().map(|point| point.0));
    let logarithmic = first > 0.0 && last >= 20.0 * first;
    let warp = |x: f64| if logarithmic { x.ln() } else { x };
    let across =
        |x| LEFT + (RIGHT - LEFT) * (warp(x) - warp(first)) / (warp(last) - warp(first)).max(1e-12);
    let (low, high) = range(points().map(|point| point.1));
    let step = [0.5, 1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .find(|step| high - low <= step * 6.0)
        .unwrap_or(20.0);
    let floor = (low / step).floor() * step;
    let steps = ((high - floor) / step).ceil().max(1.0);
    let up = |y: f64| BOTTOM - (BOTTOM - TOP) * (y - floor) / (steps * step);

    writeln!(page, "<h2>Exact match by {axis}</h2>")?;
    writeln!(
        page,
        "<figure><svg viewBox='0 0 640 305' role=img><title>The figures of the first table</title>"
    )?;
    for value in (0..=steps as usize).map(|line| floor + line as f64 * step) {
        let y = up(value);
        writeln!(page, "<line x1='{LEFT}' x2='{RIGHT}' y1='{y:.1}' y2='{y:.1}'/>")?;
        writeln!(
            page,
            "<text x='{}' y='{:.1}' text-anchor='end'>{value}</text>",
            LEFT - 10.0,
            y + 4.0
        )?;
    }
    let mut labelled: Vec<f64> = Vec::new();
    for &(value, _) in points() {
        let x = across(value);
        if labelled.iter().all(|other| (other - x).abs() >= LABEL_WIDTH) {
            writeln!(
                page,
                "<text x='{x:.1}' y='280' text-anchor='middle'>{}</text>",
                short(value)
            )?;
            labelled.push(x);
        }
    }
    let scale = if logarithmic { " (logarithmic)" } else { "" };
    writeln!(page, "<text x='330' y='300' text-anchor='middle'>{axis}{scale}</text>")?;
    let mut legend = String::new();
    for ((name, points), colour) in chart.iter().zip(COLOURS.iter().cycle()) {
        let (name, mut path) = (escape(name), String::new());
        for &(value, figure) in points {
            let (x, y) = (across(value), up(figure));
            let tip = format!("<title>{name}: {figure:.2} at {}</title>", short(value));
            writeln!(
                page,
                "<circle cx='{x:.1}' cy='{y:.1}' r='3.5' fill='{colour}'>{tip}</circle>"
            )?;
            path += &format!("{x:.1},{y:.1} ");
        }
        writeln!(
            page,
            "<polyline points='{path}' fill='none' stroke='{colour}' stroke-width='2'/>"
        )?;
        legend += &format!("<div><span style='color:{colour}'>●</span> {name}</div>");
    }
    writeln!(page, "</svg><figcaption>{legend}</figcaption></figure>")
}
