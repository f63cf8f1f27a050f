//! Drawing a figure as SVG: a heading, one or more panels of curves, and a legend beside them.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use crate::bench::statistics::Interval;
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
    &[(0, -6), (6, 4), (-6, 4)],
    &[(0, -6), (6, 0), (0, 6), (-6, 0)],
    &[(0, 6), (6, -4), (-6, -4)],
];
const IDEAL_GRAY: RGBColor = RGBColor(120, 120, 120);
const GRID_GRAY: RGBColor = RGBColor(228, 228, 228);
const FONT: &str = "sans-serif";

// Sizes, in pixels.
const TITLE_FONT: i32 = 24;
const TEXT_FONT: i32 = 16;
/// About the mean width of a character of `TEXT_FONT`, in a wide face.
const CHARACTER: i32 = 8;
const LINE: i32 = 20;
const MARGIN: i32 = 16;
const LONE_PANEL: (i32, i32) = (680, 440);
const SMALL_PANEL: (i32, i32) = (460, 330);
const LEGEND_KEY: i32 = 36;
/// The sideways gap from one curve to the next, and all of them together, at most.
const WIDEST_GAP: i32 = 5;
const ALL_GAPS: i32 = 30;
/// In characters.
const LONGEST_LABEL: usize = 56;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub struct Figure {
    pub title: String,
    pub subtitles: Vec<String>,
    pub panels: Vec<Panel>,
    /// What the dashed line stands for.
    pub ideal_label: &'static str,
    /// What the vertical bars stand for.
    pub bar_label: &'static str,
}

pub struct Panel {
    pub title: Option<String>,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
    pub ideal: Vec<(f64, f64)>,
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
}

impl Figure {
    pub fn svg(&self) -> Result<String> {
        let labels = self.labels();
        let columns = self.panels.len().isqrt().max(self.panels.len().min(2));
        let rows = self.panels.len().div_ceil(columns);
        let (panel_width, panel_height) = if self.panels.len() == 1 { LONE_PANEL } else { SMALL_PANEL };
        let longest =
            labels.iter().chain([&self.ideal_label, &self.bar_label]).map(|label| label.chars().count()).max();
        let legend_width = LEGEND_KEY + CHARACTER * longest.unwrap_or(0).min(LONGEST_LABEL) as i32 + MARGIN;
        let heading_height = MARGIN + TITLE_FONT + LINE * self.subtitles.len() as i32 + MARGIN / 2;
        let (panels_width, panels_height) = (panel_width * columns as i32, panel_height * rows as i32);
        let width = panels_width + legend_width;
        let height = heading_height + panels_height.max(LINE * (labels.len() as i32 + 4));

        let mut svg = String::new();
        {
            let root = SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
            root.fill(&WHITE)?;
            let room = (width - 2 * MARGIN) / CHARACTER;
            write(&root, &self.title, (MARGIN, MARGIN + 4), TITLE_FONT, (room * TEXT_FONT / TITLE_FONT) as usize)?;
            for (line, subtitle) in (0..).zip(&self.subtitles) {
                write(&root, subtitle, (MARGIN, MARGIN + TITLE_FONT + 6 + line * LINE), TEXT_FONT, room as usize)?;
            }
            let (panels, legend) = root.split_vertically(heading_height).1.split_horizontally(panels_width);
            for (panel, area) in self.panels.iter().zip(panels.split_evenly((rows, columns))) {
                panel.draw(&area, &labels)?;
            }
            self.draw_legend(&legend, &labels)?;
            root.present()?;
        }
        Ok(svg)
    }

    /// The curves' labels, each once. A label's place here chooses its color and marker.
    fn labels(&self) -> Vec<&str> {
        let mut labels = Vec::new();
        for curve in self.panels.iter().flat_map(|panel| &panel.curves) {
            if !labels.contains(&curve.label.as_str()) {
                labels.push(curve.label.as_str());
            }
        }
        labels
    }

    fn draw_legend(&self, area: &Area, labels: &[&str]) -> Result<()> {
        let (key_end, key_middle) = (LEGEND_KEY - 8, (LEGEND_KEY - 8) / 2);
        let middle = |line: usize| LINE * (line as i32 + 1);
        let label = |line, text| write(area, text, (LEGEND_KEY, middle(line)), TEXT_FONT, LONGEST_LABEL);
        for (line, text) in labels.iter().enumerate() {
            let y = middle(line);
            area.draw(&PathElement::new([(0, y), (key_end, y)], color(line).stroke_width(2)))?;
            area.draw(&(EmptyElement::at((key_middle, y)) + marker(line)))?;
            label(line, text)?;
        }
        let y = middle(labels.len());
        area.draw(&DashedPathElement::new([(0, y), (key_end, y)], 6, 5, IDEAL_GRAY.stroke_width(2)))?;
        label(labels.len(), self.ideal_label)?;

        if self.panels.iter().any(Panel::has_intervals) {
            let y = middle(labels.len() + 1);
            draw_bar(area, [(key_middle, y - 7), (key_middle, y + 7)], IDEAL_GRAY)?;
            label(labels.len() + 1, self.bar_label)?;
        }
        Ok(())
    }
}

impl Panel {
    fn draw(&self, area: &Area, labels: &[&str]) -> Result<()> {
        const Y_LABELS: i32 = 84;
        if let Some(title) = &self.title {
            let room = (area.dim_in_pixel().0 as i32 - Y_LABELS) / CHARACTER;
            write(area, title, (Y_LABELS, LINE / 2 + 2), TEXT_FONT, room as usize)?;
        }
        let mut chart = ChartBuilder::on(area)
            .margin_top(if self.title.is_some() { LINE + 4 } else { 8 })
            .margin_right(MARGIN + 8)
            .margin_left(8)
            .margin_bottom(8)
            .x_label_area_size(44)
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
        chart.draw_series(DashedLineSeries::new(self.ideal.iter().copied(), 6, 5, IDEAL_GRAY.stroke_width(2)))?;

        // Curves are set a little apart, or their bars would hide each other.
        let count = self.curves.len() as i32;
        let gap = if self.has_intervals() { WIDEST_GAP.min(ALL_GAPS / count) } else { 0 };
        let (left, top) = area.get_base_pixel();
        for (curve, place) in self.curves.iter().zip(0..) {
            let to_pixel = |x, y| {
                let (across, down) = chart.backend_coord(&(x, y));
                (across - left + gap * (2 * place + 1 - count) / 2, down - top)
            };
            curve.draw(area, labels.iter().position(|&label| label == curve.label).unwrap_or(0), to_pixel)?;
        }
        Ok(())
    }

    fn has_intervals(&self) -> bool {
        self.curves.iter().flat_map(|curve| &curve.marks).any(|mark| mark.interval.is_some())
    }
}

impl Curve {
    fn draw(&self, area: &Area, style: usize, to_pixel: impl Fn(f64, f64) -> (i32, i32)) -> Result<()> {
        let line: Vec<_> = self.marks.iter().map(|mark| to_pixel(mark.x, mark.y)).collect();
        area.draw(&PathElement::new(line, color(style).stroke_width(2)))?;
        for &Mark { x, y, interval } in &self.marks {
            if let Some(Interval { low, high }) = interval {
                draw_bar(area, [to_pixel(x, low), to_pixel(x, high)], color(style))?;
            }
            area.draw(&(EmptyElement::at(to_pixel(x, y)) + marker(style)))?;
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

fn draw_bar(area: &Area, ends: [(i32, i32); 2], color: RGBColor) -> Result<()> {
    area.draw(&PathElement::new(ends, color))?;
    for (x, y) in ends {
        area.draw(&PathElement::new([(x - 4, y), (x + 4, y)], color))?;
    }
    Ok(())
}

/// Writes a line from the middle of its left end. Text of more than `room` characters loses its middle.
fn write(area: &Area, text: &str, at: (i32, i32), font_size: i32, room: usize) -> Result<()> {
    let mut characters: Vec<char> = printable(text).chars().collect();
    if characters.len() > room {
        characters.splice(room / 2..=characters.len() - room / 2, ['…']);
    }
    let style = TextStyle::from((FONT, font_size)).pos(Pos::new(HPos::Left, VPos::Center));
    Ok(area.draw_text(&String::from_iter(characters), &style, at)?)
}
