//! The library, through its public items.

#[path = "../common/agree.rs"]
mod agree;
#[path = "../common/arrivals.rs"]
mod arrivals;
mod beam;
mod documented;
mod generate;
mod input;
#[path = "../common/reference.rs"]
mod reference;
mod seats;
