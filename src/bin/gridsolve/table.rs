//! Text in columns.

use std::fmt::{self, Display};

/// Rows under their titles. The first column is aligned left, and the others right. A column that is empty in every row
/// is left out. It displays with no line end after the last row.
pub struct Table {
    titles: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(titles: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { titles: titles.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let row: Vec<String> = cells.into_iter().collect();
        debug_assert_eq!(row.len(), self.titles.len());
        self.rows.push(row);
    }
}

impl Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all_rows = || std::iter::once(&self.titles).chain(&self.rows);
        let mut lines = vec![String::new(); 1 + self.rows.len()];
        for column in (0..self.titles.len()).filter(|&column| self.rows.iter().any(|row| !row[column].is_empty())) {
            let width = all_rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
            for (line, row) in lines.iter_mut().zip(all_rows()) {
                let cell = &row[column];
                *line += &if column == 0 { format!("{cell:width$}") } else { format!("  {cell:>width$}") };
            }
        }
        let lines: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
        formatter.write_str(&lines.join("\n"))
    }
}
