//! The bubble plot of mutation score against one criterion, as SVG.

use std::cmp::Reverse;
use std::io;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::number::rounded;
use crate::Row;
use crate::relation::Relation;
use crate::statistics::{Estimate, Fit, Model};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;
type Pixel = (i32, i32);

/// Plotters rounds to whole pixels, so the canvas is large and meant to be scaled down.
const CANVAS: (u32, u32) = (1200, 1420);
const PLOT_HEIGHT: u32 = 1190;
/// Where the plot's frame starts, for the text above and below it.
const LEFT: i32 = 160;
const MARGIN: i32 = 20;
const FONT: &str = "Helvetica, Arial, sans-serif";

// Okabe and Ito's colours for colour-blind readers. The lines also differ in dashes, for grey print.
const BLUE: RGBColor = RGBColor(0, 114, 178);
const VERMILION: RGBColor = RGBColor(213, 94, 0);
const INK: RGBColor = RGBColor(34, 34, 34);
const GRID: RGBColor = RGBColor(228, 228, 228);

pub fn render(relation: &Relation, rows: &[&Row]) -> Drawn<String> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, CANVAS).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (plot_area, legend_area) = canvas.split_vertically(PLOT_HEIGHT);
        plot(&plot_area, relation, rows)?;
        legend(&legend_area, relation)?;
        canvas.present()?;
    }
    Ok(svg)
}

fn plot(area: &Area, relation: &Relation, rows: &[&Row]) -> Drawn {
    let heading = format!("n = {}, τb = {}", relation.n, rounded(relation.tau_b()));
    label(area, &heading, (LEFT, 35))?;

    // The margin keeps bubbles at 0 and 1 inside the frame.
    let axis = || -0.04..1.04;
    let mut chart = ChartBuilder::on(area)
        .margin_top(70)
        .margin_left(MARGIN)
        .margin_right(MARGIN)
        .x_label_area_size(120)
        .y_label_area_size(LEFT - MARGIN)
        .build_cartesian_2d(axis(), axis())?;
    chart
        .configure_mesh()
        .x_labels(6)
        .y_labels(6)
        .max_light_lines(0)
        .bold_line_style(GRID.stroke_width(2))
        .axis_style(INK.stroke_width(2))
        .set_all_tick_mark_size(10)
        .label_style((FONT, 42, &INK))
        .axis_desc_style((FONT, 50, &INK))
        .x_desc(format!("{} coverage", relation.criterion))
        .y_desc("mutation score")
        .draw()?;

    // Large bubbles go first, so that they hide no small ones.
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| Reverse(row.loc()));
    for row in rows {
        if let Some(point) = row.point(relation.criterion) {
            let centre = chart.backend_coord(&(point.coverage, point.mutation));
            bubble(area, centre, row.loc().unwrap_or(0))?;
        }
    }
    for (model, fit) in fits(relation) {
        if let Some(ends) = fit.as_ref().ok().and_then(ends_in_unit_square) {
            line(area, model, ends.map(|end| chart.backend_coord(&end)))?;
        }
    }
    Ok(())
}

fn legend(area: &Area, relation: &Relation) -> Drawn {
    for ((model, fit), y) in fits(relation).into_iter().zip([60, 115]) {
        line(area, model, [(LEFT, y), (LEFT + 80, y)])?;
        label(area, &equation(model, fit), (LEFT + 100, y))?;
    }
    let sizes = [(100, "100"), (1_000, "1,000"), (10_000, "10,000"), (100_000, "100,000 LOC")];
    for ((loc, name), x) in sizes.into_iter().zip([40, 215, 425, 660]) {
        bubble(area, (LEFT + x, 185), loc)?;
        label(area, name, (LEFT + x + radius(loc) + 12, 185))?;
    }
    Ok(())
}

fn fits(relation: &Relation) -> [(Model, &Estimate<Fit>); 2] {
    [(Model::Origin, &relation.origin), (Model::Intercept, &relation.intercept)]
}

fn equation(model: Model, fit: &Estimate<Fit>) -> String {
    match (model, fit) {
        (Model::Origin, Ok(fit)) => {
            format!("Ma = {} C, uncentred R² = {:.3}", rounded(fit.slope), fit.r2)
        }
        (Model::Intercept, Ok(fit)) => {
            let sign = if fit.slope < 0.0 { '-' } else { '+' };
            let slope = rounded(fit.slope.abs());
            format!("Ma = {:.3} {sign} {slope} C, centred R² = {:.3}", fit.intercept, fit.r2)
        }
        (Model::Origin, Err(_)) => "Ma ~ 0 + C cannot be estimated".to_owned(),
        (Model::Intercept, Err(_)) => "Ma ~ C cannot be estimated".to_owned(),
    }
}

/// Plotters would move an end that lies outside the plot to its edge, which tilts the line.
fn ends_in_unit_square(fit: &Fit) -> Option<[(f64, f64); 2]> {
    let end = |x: f64| match fit.predict(x) {
        y if (0.0..=1.0).contains(&y) => (x, y),
        y => ((y.clamp(0.0, 1.0) - fit.intercept) / fit.slope, y.clamp(0.0, 1.0)),
    };
    let ends = [end(0.0), end(1.0)];
    ends.iter().all(|(x, _)| (0.0..=1.0).contains(x)).then_some(ends)
}

fn line(area: &Area, model: Model, ends: [Pixel; 2]) -> Drawn {
    match model {
        Model::Origin => area.draw(&PathElement::new(ends, VERMILION.stroke_width(6))),
        Model::Intercept => area.draw(&DashedPathElement::new(ends, 20, 10, INK.stroke_width(5))),
    }
}

fn bubble(area: &Area, centre: Pixel, loc: u64) -> Drawn {
    area.draw(&Circle::new(centre, radius(loc), BLUE.mix(0.3).filled()))?;
    area.draw(&Circle::new(centre, radius(loc), BLUE.stroke_width(2)))
}

/// Tiny subjects are drawn as if they had ten lines, or they could not be seen.
fn radius(loc: u64) -> i32 {
    (5.0 * (loc.max(10) as f64).log10()).round() as i32
}

fn label(area: &Area, text: &str, at: Pixel) -> Drawn {
    let style = TextStyle::from((FONT, 42)).color(&INK).pos(Pos::new(HPos::Left, VPos::Center));
    // These labels hold no hyphens, only minus signs.
    area.draw_text(&text.replace('-', "−"), &style, at)
}
