//! Drawing a figure as SVG: a title, one or more panels of curves, a legend beside them, and notes below.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use crate::distinct::distinct;
use crate::study::statistics::Interval;
use crate::system::console::printable;

/// Okabe and Ito's colors, which color-blind readers can tell apart, without the yellow that is faint on white.
const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(0, 0, 0),
];
/// The corners of each marker, around its middle: a square, a triangle, a diamond and a triangle on its tip.
const MARKERS: [&[(i32, i32)]; 4] = [
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -7), (6, 4), (-6, 4)],
    &[(0, -6), (6, 0), (0, 6), (-6, 0)],
    &[(0, 7), (6, -4), (-6, -4)],
];
const GRAY: RGBColor = RGBColor(110, 110, 110);
const GRID_GRAY: RGBColor = RGBColor(230, 230, 230);
const FONT: &str = "sans-serif";

// Sizes, in pixels.
const TITLE_FONT: i32 = 24;
const TEXT_FONT: i32 = 19;
const NOTE_FONT: i32 = 15;
const LINE: i32 = 22;
const NOTE_LINE: i32 = 17;
const MARGIN: i32 = 16;
const LONE_PANEL: (i32, i32) = (620, 420);
const SMALL_PANEL: (i32, i32) = (470, 330);
/// The room left of a panel's frame: for the axis's title, and labels as long as "500 ms".
const Y_LABELS: i32 = 100;
const LEGEND_KEY: i32 = 30;
const BAR_WIDTH: u32 = 7;

// In characters.
const LONGEST_LABEL: usize = 56;
const LONGEST_TITLE: usize = 120;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Polyline = Vec<(f64, f64)>;

pub struct Figure {
    /// It may be empty.
    pub title: String,
    pub notes: Vec<String>,
    pub panels: Vec<Panel>,
    /// What the dashed lines stand for.
    pub ideal_label: &'static str,
}

pub struct Panel {
    pub title: Option<String>,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
    pub ideals: Vec<Polyline>,
    pub boundaries: Vec<Boundary>,
}

/// Curves with one label look the same in every panel.
pub struct Curve {
    pub label: String,
    pub marks: Vec<Mark>,
}

pub struct Mark {
    pub x: f64,
    pub y: f64,
    pub interval: Option<Interval>,
    pub ceiling: Option<f64>,
}

/// A vertical line, with its label above the panel.
pub struct Boundary {
    pub x: f64,
    pub label: String,
}

/// plotters rounds each dash to whole pixels, which makes a slanted line wobble. So a dashed line is drawn solid, and
/// tagged by a unique opacity. [`apply`](Self::apply) then replaces that opacity with SVG's `stroke-dasharray`.
struct Dashes {
    opacity: f64,
    lengths: &'static str,
}

const DASHED: Dashes = Dashes { opacity: 0.99, lengths: "7 5" };
const DOTTED: Dashes = Dashes { opacity: 0.98, lengths: "2 4" };

impl Dashes {
    fn apply(&self, svg: &str) -> String {
        const TAG: &str = r#"<polyline fill="none""#;
        let Self { opacity, lengths } = self;
        svg.replace(&format!(r#"{TAG} opacity="{opacity}""#), &format!(r#"{TAG} stroke-dasharray="{lengths}""#))
    }
}

/// What a line of the legend explains.
#[derive(Clone, Copy)]
enum LegendKey {
    /// With its index among the labels.
    Curve(usize),
    Ideal,
    Ceiling,
    Interval,
}

impl Figure {
    pub fn svg(&self) -> Result<String> {
        let labels = self.labels();
        let legend = self.legend(&labels);
        let columns = self.panels.len().isqrt().max(self.panels.len().min(2));
        let rows = self.panels.len().div_ceil(columns);
        let (panel_width, panel_height) = if self.panels.len() == 1 { LONE_PANEL } else { SMALL_PANEL };
        let panels_width = panel_width * columns as i32;
        let longest = legend.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0).min(LONGEST_LABEL);
        let body_width = panels_width + LEGEND_KEY + character_width(TEXT_FONT) * longest as i32;
        let title_width =
            character_width(TITLE_FONT) * printable(&self.title).chars().count().min(LONGEST_TITLE) as i32;
        let width = body_width.max(title_width) + 2 * MARGIN;
        let title_height = if self.title.is_empty() { 0 } else { MARGIN + TITLE_FONT };
        let body_height = (panel_height * rows as i32).max(LINE * (legend.len() as i32 + 2));
        let height = title_height + body_height + NOTE_LINE * self.notes.len() as i32 + MARGIN / 2;

        let mut svg = String::new();
        {
            let root = SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
            root.fill(&WHITE)?;
            let (heading, below) = root.split_vertically(title_height);
            let (body, notes) = below.split_vertically(body_height);
            let (panels, beside) = body.split_horizontally(panels_width);
            write(&heading, &self.title, (MARGIN, MARGIN + TITLE_FONT / 3), TITLE_FONT, BLACK)?;
            for (panel, area) in self.panels.iter().zip(panels.split_evenly((rows, columns))) {
                panel.draw(&area, &labels)?;
            }
            for (line, &(key, text)) in (1..).zip(&legend) {
                key.draw(&beside, line * LINE + 8)?;
                write(&beside, text, (LEGEND_KEY + 8, line * LINE + 8), TEXT_FONT, BLACK)?;
            }
            for (line, note) in (0..).zip(&self.notes) {
                write(&notes, note, (MARGIN, line * NOTE_LINE + NOTE_LINE / 2), NOTE_FONT, GRAY)?;
            }
            root.present()?;
        }
        Ok(DOTTED.apply(&DASHED.apply(&svg)))
    }

    fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.panels.iter().flat_map(|panel| &panel.curves)
    }

    /// The curves' labels, each once. A label's index here chooses its color and marker.
    fn labels(&self) -> Vec<&str> {
        distinct(self.curves().map(|curve| curve.label.as_str()))
    }

    /// One for all the panels. A legend of plotters lies inside a panel, where it would cover curves.
    fn legend<'a>(&self, labels: &[&'a str]) -> Vec<(LegendKey, &'a str)> {
        let marks = || self.curves().flat_map(|curve| &curve.marks);
        let mut legend: Vec<_> =
            labels.iter().enumerate().map(|(index, &label)| (LegendKey::Curve(index), label)).collect();
        legend.extend(marks().any(|mark| mark.ceiling.is_some()).then_some((LegendKey::Ceiling, "ceiling")));
        legend.push((LegendKey::Ideal, self.ideal_label));
        legend.extend(marks().any(|mark| mark.interval.is_some()).then_some((LegendKey::Interval, "95% interval")));
        legend
    }
}

impl LegendKey {
    fn draw(self, area: &Area, y: i32) -> Result<()> {
        let (line, middle) = ([(0, y), (LEGEND_KEY, y)], (LEGEND_KEY / 2, y));
        match self {
            Self::Curve(style) => {
                area.draw(&PathElement::new(line, color(style).stroke_width(2)))?;
                area.draw(&(EmptyElement::at(middle) + marker(style)))?;
            }
            Self::Ideal => area.draw(&ideal_line(line))?,
            Self::Ceiling => {
                area.draw(&ceiling_line(line, GRAY))?;
                area.draw(&ceiling_marker(middle, GRAY))?;
            }
            Self::Interval => {
                area.draw(&ErrorBar::new_vertical(middle.0, y - 8, y, y + 8, GRAY.filled(), BAR_WIDTH))?
            }
        }
        Ok(())
    }
}

impl Panel {
    fn draw(&self, area: &Area, labels: &[&str]) -> Result<()> {
        let title_height = if self.title.is_some() { LINE } else { 0 };
        if let Some(title) = &self.title {
            write(area, title, (Y_LABELS, LINE * 3 / 4), TEXT_FONT, BLACK)?;
        }
        let top = title_height + if self.boundaries.is_empty() { MARGIN } else { MARGIN + 8 };
        let mut chart = ChartBuilder::on(area)
            .margin(8)
            .margin_top(top)
            .margin_right(MARGIN + 8)
            .x_label_area_size(48)
            .y_label_area_size(Y_LABELS - 8)
            .build_cartesian_2d(self.x.clone(), self.y.clone())?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID_GRAY)
            .x_desc(self.x.title)
            .y_desc(self.y.title)
            .label_style((FONT, TEXT_FONT))
            .draw()?;

        let heights = self.y.range();
        for (index, Boundary { x, label }) in self.boundaries.iter().enumerate() {
            // Of two labels, the first ends at its line, so that they do not meet.
            let anchor = if index + 1 < self.boundaries.len() { HPos::Right } else { HPos::Center };
            let style = (FONT, NOTE_FONT).into_font().color(&GRAY).pos(Pos::new(anchor, VPos::Bottom));
            chart.draw_series(LineSeries::new([(*x, heights.start), (*x, heights.end)], GRAY))?;
            chart.draw_series([EmptyElement::at((*x, heights.end)) + Text::new(label.clone(), (0, -3), style)])?;
        }
        chart.draw_series(self.ideals.iter().map(|line| ideal_line(line.clone())))?;
        for Curve { label, marks } in &self.curves {
            let style = labels.iter().position(|known| known == label).unwrap_or(0);
            let ceilings: Polyline = marks.iter().filter_map(|mark| Some((mark.x, mark.ceiling?))).collect();
            let bar = |&Mark { x, y, interval, .. }: &Mark| {
                let Interval { low, high } = interval?;
                Some(ErrorBar::new_vertical(x, low, y, high, color(style).filled(), BAR_WIDTH))
            };
            chart.draw_series([ceiling_line(ceilings.clone(), color(style))])?;
            chart.draw_series(ceilings.iter().skip(1).map(|&at| ceiling_marker(at, color(style))))?;
            chart.draw_series(LineSeries::new(
                marks.iter().map(|mark| (mark.x, mark.y)),
                color(style).stroke_width(2),
            ))?;
            chart.draw_series(marks.iter().filter_map(bar))?;
            chart.draw_series(marks.iter().map(|mark| EmptyElement::at((mark.x, mark.y)) + marker(style)))?;
        }
        Ok(())
    }
}

fn color(style: usize) -> RGBColor {
    COLORS[style % COLORS.len()]
}

/// The counts of markers and of colors have no common factor, so 28 curves all look different.
fn marker(style: usize) -> Polygon<(i32, i32)> {
    Polygon::new(MARKERS[style % MARKERS.len()], color(style).filled())
}

fn ideal_line<Coord>(points: impl Into<Vec<Coord>>) -> PathElement<Coord> {
    PathElement::new(points, GRAY.mix(DASHED.opacity).stroke_width(1))
}

fn ceiling_line<Coord>(points: impl Into<Vec<Coord>>, color: RGBColor) -> PathElement<Coord> {
    PathElement::new(points, color.mix(DOTTED.opacity).stroke_width(2))
}

fn ceiling_marker<Coord>(at: Coord, color: RGBColor) -> Circle<Coord, i32> {
    Circle::new(at, 5, color.stroke_width(1))
}

/// An estimate for a wide typeface, since the viewer chooses the font.
fn character_width(font_size: i32) -> i32 {
    font_size / 2
}

/// `at` is the middle of the text's left edge. Text that is too long for `area` has its middle replaced by `…`.
fn write(area: &Area, text: &str, at: (i32, i32), font_size: i32, color: RGBColor) -> Result<()> {
    let room = ((area.dim_in_pixel().0 as i32 - at.0) / character_width(font_size)) as usize;
    let mut characters: Vec<char> = printable(text).chars().collect();
    if characters.len() > room {
        characters.splice(room / 2..=characters.len() - room / 2, ['…']);
    }
    let style = (FONT, font_size).into_font().color(&color).pos(Pos::new(HPos::Left, VPos::Center));
    if !characters.is_empty() {
        area.draw_text(&String::from_iter(characters), &style, at)?;
    }
    Ok(())
}
