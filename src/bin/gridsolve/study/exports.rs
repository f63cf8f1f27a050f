//! The files that `bench` and `report` save.

use std::path::Path;

use anyhow::Result;

use super::results::Study;
use super::{csv, plot};
use crate::args::ExportArgs;
use crate::system::output::{Format, Output};

pub struct Exports<'a> {
    csv: Option<Output>,
    plot: Option<Output>,
    args: &'a ExportArgs,
}

impl<'a> Exports<'a> {
    /// Opens the files, so that a bad path fails before the work. None may be one of the `inputs`.
    pub fn create(args: &'a ExportArgs, inputs: &[&Path]) -> Result<Self> {
        let [csv, plot] = Output::create_all(
            [(args.csv.as_deref(), Format::Csv), (args.plot.as_deref(), Format::Svg)],
            inputs.iter().copied(),
        )?;
        Ok(Self { csv, plot, args })
    }

    /// Tries to save both files, even if the first fails.
    pub fn save(self, studies: &[Study]) -> Result<()> {
        let csv = self.csv.map_or(Ok(()), |output| output.save(&csv::encode(studies)?));
        let svg = || plot::svg(studies, self.args.plot_kind, self.args.title.as_deref());
        let plot = self.plot.map_or(Ok(()), |output| output.save(svg()?.as_bytes()));
        csv.and(plot)
    }
}
