//! The values that options take: names, sizes, and lists with ranges.

use std::fmt::{self, Display};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridsolve::Grid;
use serde::{Deserialize, Serialize};

/// The most grids that one command makes. More is surely a typing error, and would take hours at any size.
pub const MOST_GRIDS: u64 = 100_000_000;

/// Reads one of `all` by its name, and lets the help and the completions list them.
pub(super) fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = gridsolve::Error> + Copy + Send + Sync,
{
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(|text| text.parse())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub fn of(grid: &Grid) -> Self {
        Self { width: grid.width(), height: grid.height() }
    }

    pub fn cells(self) -> f64 {
        self.width as f64 * self.height as f64
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side =
            |text: &str| text.parse().ok().filter(|&side| side > 0).ok_or("expected N or WIDTHxHEIGHT, from 1 up");
        Ok(Self { width: side(width)?, height: side(height)? })
    }
}

impl Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{}x{}", self.width, self.height))
    }
}

/// A list of values and ranges, such as `1,5..8,10..50:10`. It is never empty, and a range takes no memory.
#[derive(Clone, Debug)]
pub struct Values<T> {
    items: Vec<Item<T>>,
    /// The running total of values, after each item.
    ends: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
enum Item<T> {
    One(T),
    /// In the integer units of [`Ranged::to_units`].
    Range {
        from: u64,
        step: u64,
    },
}

/// A type that a range can be written in. A range steps in integer units, so that rounding errors do not add up.
pub trait Ranged: Copy {
    /// The step of a range without `:STEP`, or the error if it needs one.
    const DEFAULT_STEP: Result<u64, &str> = Ok(1);

    fn parse(text: &str) -> Result<Self, &'static str>;

    fn to_units(self) -> Result<u64, &'static str>;

    fn from_units(units: u64) -> Self;
}

impl<T: Ranged> Values<T> {
    pub fn len(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn get(&self, index: u64) -> T {
        let item = self.ends.partition_point(|&end| end <= index);
        let first = self.ends[..item].last().unwrap_or(&0);
        match self.items[item] {
            Item::One(value) => value,
            Item::Range { from, step } => T::from_units(from + (index - first) * step),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<T: Ranged> FromStr for Values<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut values = Self { items: Vec::new(), ends: Vec::new() };
        for item in text.split(',').map(str::trim) {
            let (item, count) = match item.split_once("..") {
                Some((from, rest)) => parse_range(from, rest)?,
                None => (Item::One(T::parse(item)?), 1),
            };
            values.items.push(item);
            values.ends.push(values.len().saturating_add(count));
        }
        if values.len() > MOST_GRIDS {
            return Err(format!("that is more than the limit of {MOST_GRIDS} grids"));
        }
        Ok(values)
    }
}

/// Reads the two sides of the `..` in `FROM..TO` or `FROM..TO:STEP`. Returns the range, and how many values it has.
fn parse_range<T: Ranged>(from: &str, rest: &str) -> Result<(Item<T>, u64), &'static str> {
    let (to, step) = rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
    if from.is_empty() || to.is_empty() {
        return Err("a range needs both its ends, as in FROM..TO");
    }
    let units = |text: &str| T::parse(text.trim())?.to_units();
    let (from, to) = (units(from)?, units(to)?);
    let span = to.checked_sub(from).ok_or("the range runs backward; put its lower end first")?;
    let step = match step {
        Some(step) if step.trim().parse::<f64>().is_ok_and(|step| step <= 0.0) => Err("the step must be above 0"),
        Some(step) => units(step),
        None => T::DEFAULT_STEP,
    }?;
    Ok((Item::Range { from, step }, (span / step).saturating_add(1)))
}

/// A seed.
impl Ranged for u64 {
    fn parse(text: &str) -> Result<Self, &'static str> {
        text.parse().map_err(|_| "expected a whole number from 0 up, or a range such as 1..20")
    }

    fn to_units(self) -> Result<u64, &'static str> {
        Ok(self)
    }

    fn from_units(units: u64) -> Self {
        units
    }
}

impl Ranged for Size {
    fn parse(text: &str) -> Result<Self, &'static str> {
        text.parse()
    }

    fn to_units(self) -> Result<u64, &'static str> {
        let is_square = self.width == self.height;
        is_square.then_some(self.width as u64).ok_or("a range is of squares, such as 100..500:100; list other shapes")
    }

    fn from_units(side: u64) -> Self {
        Self { width: side as usize, height: side as usize }
    }
}

/// A density's unit is 10⁻¹⁹, the finest at which 1 fits in a `u64`.
const DENSITY_PLACES: usize = 19;

/// A density. It goes to units and back as decimal text, so each value of a range is the number that a user would type.
impl Ranged for f64 {
    const DEFAULT_STEP: Result<u64, &str> = Err("a range of densities needs a step, as in 0.5..0.9:0.05");

    fn parse(text: &str) -> Result<Self, &'static str> {
        let density = text.parse().ok().filter(|density| (0.0..=1.0).contains(density));
        // `abs` turns -0 into 0.
        density.map(f64::abs).ok_or("the density must be from 0 to 1, such as 0.25, or a range such as 0.5..0.9:0.05")
    }

    fn to_units(self) -> Result<u64, &'static str> {
        let shortest = self.to_string();
        let (whole, places) = shortest.split_once('.').unwrap_or((&shortest, ""));
        let units = format!("{whole}{places:0<DENSITY_PLACES$}").parse().ok();
        units.filter(|_| places.len() <= DENSITY_PLACES).ok_or("that has too many decimal places for a range")
    }

    fn from_units(units: u64) -> Self {
        format!("{units}e-{DENSITY_PLACES}").parse().expect("digits with an exponent are a number")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all<T: Ranged>(text: &str) -> Vec<T> {
        let values: Values<T> = text.parse().unwrap();
        values.iter().collect()
    }

    #[test]
    fn a_range_includes_both_ends_and_never_passes_the_last() {
        assert_eq!(all::<u64>("7, 1..3,5..5,10..20:4,0..6:3"), [7, 1, 2, 3, 5, 10, 14, 18, 0, 3, 6]);
        assert_eq!(all::<u64>("18446744073709551614..18446744073709551615"), [u64::MAX - 1, u64::MAX]);
        let sizes: Vec<_> = all::<Size>("3x4,10..30:10").iter().map(Size::to_string).collect();
        assert_eq!(sizes, ["3x4", "10x10", "20x20", "30x30"]);
    }

    #[test]
    fn each_density_of_a_range_is_the_decimal_that_a_user_would_type() {
        assert_eq!(all::<f64>("0.5..0.9:0.05"), [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9]);
        assert_eq!(all::<f64>("1e-3..3e-3:1e-3,.5..1:.5,1e-30"), [0.001, 0.002, 0.003, 0.5, 1.0, 1e-30]);
        let typed = (0..=1000).map(|step| format!("{}.{:03}", step / 1000, step % 1000).parse().unwrap());
        assert_eq!(all::<f64>("0..1:0.001"), typed.collect::<Vec<f64>>());
    }
}
