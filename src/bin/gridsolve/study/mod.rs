//! A scaling study: its results, and the tables, plots and CSV that `bench` and `report` make of them.

mod csv;
pub mod exports;
pub mod labels;
mod phases;
mod plot;
mod ranking;
pub mod results;
pub mod statistics;
pub mod tables;
pub mod warnings;
