//! Reading the named enums back from their names.

use crate::{Error, ErrorKind, Puzzle, Result, Simd, beam, generate, seats};

/// Gives each enum `FromStr` and, with the feature `serde`, `Deserialize`.
macro_rules! impl_parsing {
    ($($type:ty),*) => {$(
        impl std::str::FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                find(text, Self::ALL, Self::WHAT)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

impl_parsing!(ErrorKind, Puzzle, Simd, generate::Pattern);
impl_parsing!(beam::Engine, beam::Heading, seats::Engine, seats::Outcome, seats::Rule);

/// The one of `variants` that is named `text`.
fn find<T: Copy + Into<&'static str>>(text: &str, variants: &[T], what: &str) -> Result<T> {
    let names = || variants.iter().map(|&variant| variant.into());
    names().position(|name: &str| name == text).map(|index| variants[index]).ok_or_else(|| {
        let choices = names().collect::<Vec<_>>().join(", ");
        Error::new(ErrorKind::BadOption, format!("{text:?} is no {what}; choose from {choices}"))
    })
}
