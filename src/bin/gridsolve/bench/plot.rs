//! Speedup against threads, as SVG.

use anyhow::Result;
use plotters::prelude::*;

use super::results::Results;
use crate::console;

/// Okabe and Ito's colors, which color-blind readers can tell apart.
const COLORS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
];
const GRAY: RGBColor = RGBColor(130, 130, 130);
const FONT: &str = "sans-serif";

pub fn svg(results: &Results) -> Result<String> {
    let curves: Vec<Vec<(f64, f64)>> = (results.series.iter())
        .map(|series| series.points.iter().map(|point| (point.threads as f64, series.scaling(point).speedup)).collect())
        .collect();
    let most = results.most_threads().max(2) as f64;
    let highest =
        curves.iter().flatten().map(|point| point.1).filter(|speedup| speedup.is_finite()).fold(most, f64::max);
    let file = results.args.file.as_deref().map(|path| format!("{}; ", console::name(path))).unwrap_or_default();
    let machine = &results.machine;
    let subtitle =
        format!("{file}{}, {}, {}", machine.cpu, console::counted(machine.logical_cores as u64, "core"), machine.simd);

    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (720, 480)).into_drawing_area();
        root.fill(&WHITE)?;
        let area = root.margin(12, 8, 8, 24).titled(&results.title(), (FONT, 24))?.titled(&subtitle, (FONT, 16))?;
        let padding = (most - 1.0) * 0.04;
        let mut chart = ChartBuilder::on(&area)
            .x_label_area_size(48)
            .y_label_area_size(56)
            .build_cartesian_2d(1.0 - padding..most + padding, 0.0..highest * 1.05)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228))
            .x_labels((most as usize + 1).min(10))
            .x_label_formatter(&|&threads| if threads.fract() == 0.0 { threads.to_string() } else { String::new() })
            .x_desc("threads")
            .y_desc("speedup")
            .label_style((FONT, 16))
            .draw()?;
        let key = |style: ShapeStyle| move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
        let ideal = DashedLineSeries::new([(1.0, 1.0), (most, most)], 6, 5, GRAY.stroke_width(1));
        chart.draw_series(ideal)?.label("ideal").legend(key(GRAY.stroke_width(1)));
        for ((series, curve), color) in results.series.iter().zip(curves).zip(COLORS.iter().cycle()) {
            let style = color.filled().stroke_width(2);
            chart.draw_series(LineSeries::new(curve, style).point_size(4))?.label(series.name()).legend(key(style));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperLeft)
            .label_font((FONT, 16))
            .background_style(WHITE.mix(0.8))
            .draw()?;
        root.present()?;
    }
    Ok(svg)
}
