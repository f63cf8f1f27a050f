//! Naming a series by what sets it apart from the others.

use strum::VariantArray;

use super::results::{Series, Study};
use crate::system::console::printable;
use crate::system::cpus;

/// One way in which series can differ. Labels name them in this order.
#[derive(Clone, Copy, PartialEq, VariantArray)]
pub enum Facet {
    Report,
    Engine,
    Size,
    /// The file, the pattern, the tiles or the repeated file.
    Grid,
    Density,
    Seed,
    Simd,
    Cpus,
}

impl Facet {
    /// The bare value for a table, such as "0.5". It is `None` where the facet does not apply.
    pub fn value(self, study: &Study, series: &Series) -> Option<String> {
        let recipe = series.generated.as_ref();
        let value = match self {
            Self::Report => Some(study.name.clone()).filter(|name| !name.is_empty())?,
            Self::Engine => series.engine.clone(),
            Self::Size => series.first().size.to_string(),
            Self::Grid => grid_name(study, series)?,
            Self::Density => recipe?.density?.to_string(),
            Self::Seed => recipe.filter(|recipe| recipe.repeat.is_none())?.seed.to_string(),
            Self::Simd => series.simd.clone(),
            Self::Cpus => cpus::describe(study.cpus.as_ref()?),
        };
        Some(printable(&value))
    }

    /// The value for a sentence or a legend, such as "density 0.5".
    fn words(self, study: &Study, series: &Series) -> Option<String> {
        let noun = match self {
            Self::Density => "density ",
            Self::Seed => "seed ",
            Self::Cpus => "CPUs ",
            _ => "",
        };
        Some(format!("{noun}{}", self.value(study, series)?))
    }
}

fn grid_name(study: &Study, series: &Series) -> Option<String> {
    let Some(recipe) = &series.generated else { return study.file.clone() };
    let kind = match (&recipe.tiles, &recipe.repeat) {
        (Some(tiles), _) => format!("tiles {tiles}"),
        (None, Some(file)) => format!("{file} repeated"),
        (None, None) => recipe.pattern.clone(),
    };
    let settling = if recipe.settling { " settling" } else { "" };
    Some(format!("{kind}{settling}{}", if recipe.transpose { " transposed" } else { "" }))
}

/// A choice of facets to name series by.
#[derive(Clone)]
pub struct Labels(Vec<Facet>);

impl Labels {
    /// The facets that differ among the series of `studies`.
    pub fn among(studies: &[Study]) -> Self {
        Self::among_series(&all_series(studies).collect::<Vec<_>>())
    }

    pub fn among_series(all: &[(&Study, &Series)]) -> Self {
        let differs = |&facet: &Facet| {
            let mut values: Vec<_> = all.iter().map(|(study, series)| facet.value(study, series)).collect();
            // A pattern that has no density is told apart by its name.
            values.retain(|value| value.is_some() || facet != Facet::Density);
            values.iter().any(|value| *value != values[0])
        };
        Self(Facet::VARIANTS.iter().copied().filter(differs).collect())
    }

    /// All the other facets, except [`Facet::Report`].
    pub fn others(&self) -> Self {
        Self(Facet::VARIANTS.to_vec()).without(&self.0).without(&[Facet::Report])
    }

    pub fn without(&self, facets: &[Facet]) -> Self {
        Self(self.0.iter().copied().filter(|facet| !facets.contains(facet)).collect())
    }

    pub fn facets(&self) -> &[Facet] {
        &self.0
    }

    /// Such as "bits, density 0.5". It may be empty.
    pub fn words(&self, study: &Study, series: &Series) -> String {
        self.0.iter().filter_map(|facet| facet.words(study, series)).collect::<Vec<_>>().join(", ")
    }

    /// Like [`words`](Self::words), but the engine where those are empty.
    pub fn name(&self, study: &Study, series: &Series) -> String {
        Some(self.words(study, series)).filter(|words| !words.is_empty()).unwrap_or_else(|| printable(&series.engine))
    }

    /// A cell for each of the [`COLUMNS`], which is empty if it is not among these facets.
    pub fn cells(&self, study: &Study, series: &Series) -> [String; COLUMNS.len()] {
        COLUMNS.map(|(facet, _)| facet.value(study, series).filter(|_| self.0.contains(&facet)).unwrap_or_default())
    }
}

/// The facets that get a column in a table where they differ, with its title.
pub const COLUMNS: [(Facet, &str); 4] =
    [(Facet::Simd, "SIMD"), (Facet::Grid, "pattern"), (Facet::Density, "density"), (Facet::Seed, "seed")];

pub fn all_series(studies: &[Study]) -> impl Iterator<Item = (&Study, &Series)> {
    studies.iter().flat_map(|study| study.series.iter().map(move |series| (study, series)))
}
