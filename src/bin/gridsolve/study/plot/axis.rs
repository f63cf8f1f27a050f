//! An axis whose scale is chosen at run time. In plotters, linear and logarithmic axes are different types.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

/// The most ticks whose labels have room.
const MOST_TICKS: usize = 9;
/// The share of an axis that is left free beyond its outermost values.
const PADDING: f64 = 0.04;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    Logarithmic,
}

impl Scale {
    fn apply(self, value: f64) -> f64 {
        if self == Self::Linear { value } else { value.ln() }
    }

    fn undo(self, value: f64) -> f64 {
        if self == Self::Linear { value } else { value.exp() }
    }
}

#[derive(Clone)]
pub struct Axis {
    pub title: &'static str,
    scale: Scale,
    range: Range<f64>,
    ticks: Vec<f64>,
    label: fn(f64) -> String,
}

impl Axis {
    /// With a tick at each of `ticks` that is not too near the one before. They are in rising order.
    pub fn with_ticks(title: &'static str, scale: Scale, values: Range<f64>, ticks: &[f64]) -> Self {
        let (low, high) = (scale.apply(values.start), scale.apply(values.end));
        let span = if high > low { high - low } else { 1.0 };
        let mut ticks = ticks.to_vec();
        ticks.dedup_by(|tick, before| scale.apply(*tick) - scale.apply(*before) < span / (2 * MOST_TICKS) as f64);
        let range = scale.undo(low - span * PADDING)..scale.undo(high + span * PADDING);
        Self { title, scale, range, ticks, label: plain }
    }

    /// A linear axis from 0.
    pub fn from_zero(title: &'static str, highest: f64) -> Self {
        let range = 0.0..highest * (1.0 + PADDING);
        let ticks = RangedCoordf64::from(range.clone()).key_points(MOST_TICKS);
        Self { title, scale: Scale::Linear, range, ticks, label: plain }
    }

    /// A logarithmic axis with ticks at 1, 2 and 5 times the powers of ten, or at fewer of those.
    pub fn logarithmic(title: &'static str, values: Range<f64>) -> Self {
        // An axis whose ends are closer than this ratio might have fewer than two ticks.
        const LEAST_RATIO: f64 = 6.0;
        let widening = (LEAST_RATIO * values.start / values.end).max(1.0).sqrt();
        let mut axis = Self::with_ticks(title, Scale::Logarithmic, values.start / widening..values.end * widening, &[]);
        let powers = axis.range.start.log10().floor() as i32..=axis.range.end.log10().floor() as i32;
        let ticks = |factors: &[f64]| -> Vec<f64> {
            let all = powers.clone().flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)));
            all.filter(|tick| axis.range.contains(tick)).collect()
        };
        let fine = ticks(&[1.0, 2.0, 5.0]);
        let ticks = if fine.len() <= MOST_TICKS { fine } else { ticks(&[1.0]) };
        axis.ticks = ticks.iter().copied().step_by(ticks.len().div_ceil(MOST_TICKS).max(1)).collect();
        axis
    }

    pub fn labelled(self, label: fn(f64) -> String) -> Self {
        Self { label, ..self }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    /// A value beyond the axis is drawn at its end.
    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let (low, high) = (self.scale.apply(self.range.start), self.scale.apply(self.range.end));
        RangedCoordf64::from(low..high).map(&self.scale.apply(*value).max(low).min(high), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        (self.label)(*value)
    }
}

/// Rounds to `f32`, so that 0.30000000000000004 prints as 0.3.
pub fn plain(value: f64) -> String {
    (value as f32).to_string()
}

pub fn seconds(value: f64) -> String {
    with_unit(value, &[(1e-9, " ns"), (1e-6, " µs"), (1e-3, " ms"), (1.0, " s")])
}

pub fn metric(value: f64) -> String {
    with_unit(value, &[(1.0, ""), (1e3, " k"), (1e6, " M"), (1e9, " G")])
}

/// In the largest of `units` that `value` reaches.
fn with_unit(value: f64, units: &[(f64, &str)]) -> String {
    let (size, unit) = units.iter().rfind(|(size, _)| (value / size) as f32 >= 1.0).unwrap_or(&units[0]);
    plain(value / size) + unit
}
