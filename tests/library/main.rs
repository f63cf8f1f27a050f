//! The library, through its public items.

#[path = "../common/agree.rs"]
mod agree;
#[path = "../common/arrivals.rs"]
mod arrivals;
mod beam;
mod documented;
#[path = "../common/families.rs"]
mod families;
mod generate;
mod input;
#[path = "../common/reference.rs"]
mod reference;
mod seats;
