//! The files that `bench` and `report` save.

use std::path::Path;

use anyhow::Result;

use super::results::Study;
use super::{csv, plot};
use crate::args::{ExportArgs, PlotKind};
use crate::system::output::{Format, Output};

pub struct NamedStudy {
    /// The file that it was read from, or empty if it has just been made.
    pub name: String,
    pub study: Study,
}

pub struct Exports {
    csv: Option<Output>,
    plot: Option<Output>,
    plot_kind: PlotKind,
}

impl Exports {
    /// Opens the files, so that a bad path fails before the work. None may be one of the `inputs`.
    pub fn create(args: &ExportArgs, inputs: &[&Path]) -> Result<Self> {
        let [csv, plot] = Output::create_all(
            [(args.csv.as_deref(), Format::Csv), (args.plot.as_deref(), Format::Svg)],
            inputs.iter().copied(),
        )?;
        Ok(Self { csv, plot, plot_kind: args.plot_kind })
    }

    /// Saves each file, whatever became of the other.
    pub fn save(self, studies: &[NamedStudy]) -> Result<()> {
        let csv = self.csv.map_or(Ok(()), |output| output.save(&csv::encode(studies)?));
        let plot = self.plot.map_or(Ok(()), |output| output.save(plot::svg(studies, self.plot_kind)?.as_bytes()));
        csv.and(plot)
    }
}
