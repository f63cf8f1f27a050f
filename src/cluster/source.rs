//! Where each rank gets its own rows from.

use std::ops::Range;
use std::path::Path;

use super::copies;
use super::job::Cluster;
use super::shared_file::SharedFile;
use crate::generate::Generator;
use crate::input::bytes::file;
use crate::progress::ProgressRef;
use crate::{Grid, Loader, Result, grid};

/// A grid that is the same for all the ranks. Every method that returns a `Result` is collective.
pub(super) struct Source<'a> {
    cluster: &'a Cluster,
    backing: Backing<'a>,
    /// For a file, this is a guess until [`plain_rows`](Self::plain_rows) succeeds, and 0 if the text is surely not
    /// plain.
    pub height: usize,
}

enum Backing<'a> {
    File(Box<SharedFile<'a>>),
    Recipe(Generator<'a>),
    Loaded(Grid),
}

impl<'a> Source<'a> {
    pub fn file(cluster: &'a Cluster, loader: &Loader<'a>, path: &Path) -> Result<Self> {
        let file = cluster.agree(SharedFile::open(loader, path))?;
        copies::compare_files(cluster, &file)?;
        Ok(Self { cluster, height: file.height(), backing: Backing::File(Box::new(file)) })
    }

    pub fn recipe(cluster: &'a Cluster, generator: Generator<'a>) -> Result<Self> {
        copies::compare_recipes(cluster, generator)?;
        let (width, height) = generator.size();
        // The limit on cells holds for each rank's rows, and those on the sides for the whole grid.
        grid::check_size(width, 1).and(grid::check_size(1, height))?;
        Ok(Self { cluster, backing: Backing::Recipe(generator), height })
    }

    /// The same grid, read whole by every rank. Its rows can be had whatever the form of its text.
    pub fn loaded(&self) -> Result<Self> {
        let grid = self.whole()?;
        Ok(Self { cluster: self.cluster, height: grid.height(), backing: Backing::Loaded(grid) })
    }

    /// All the rows, from a file in any form.
    pub fn whole(&self) -> Result<Grid> {
        match &self.backing {
            Backing::File(file) => self.cluster.agree(file.whole()),
            _ => self.rows(0..self.height),
        }
    }

    /// This rank's `rows`. If any rank's rows are not plain text, every rank gets `None`.
    ///
    /// For beam, `rows` must begin at the top of a block row.
    pub fn plain_rows(&self, rows: Range<usize>) -> Result<Option<Grid>> {
        let grid = self.cluster.agree(match &self.backing {
            Backing::File(file) => file.rows(rows),
            Backing::Recipe(generator) => generator.grid_rows(rows).map(Some),
            Backing::Loaded(whole) => copy_rows(whole, rows).map(Some),
        })?;
        let all_are_plain = self.cluster.max(grid.is_none().into()) == 0;
        Ok(grid.filter(|_| all_are_plain))
    }

    /// Like [`plain_rows`](Self::plain_rows), once that has found every row plain.
    pub fn rows(&self, rows: Range<usize>) -> Result<Grid> {
        self.plain_rows(rows)?.ok_or_else(file::changed)
    }
}

/// Some rows of `whole`, with its warnings.
fn copy_rows(whole: &Grid, rows: Range<usize>) -> Result<Grid> {
    let part = Grid::paint(whole.puzzle(), whole.width(), rows.len(), ProgressRef::default(), |region, out| {
        for (row, out) in region.rows().zip(out.chunks_exact_mut(region.width)) {
            whole.copy_row(rows.start + row, region.col, out);
        }
    });
    Ok(part?.with_warnings(whole.warnings().map(str::to_owned).collect()))
}
