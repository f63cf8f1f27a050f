//! Enums whose variants have stable names, for flags and reports.

/// Gives an enum `ALL`, `name`, `Display`, `FromStr` and, with the feature `serde`, its name as its stored form.
///
/// The enum derives strum's `IntoStaticStr` and `VariantArray`. `$what` is the enum's name in a message.
macro_rules! impl_names {
    ($type:ident, $what:literal) => {
        impl $type {
            /// Every variant.
            pub const ALL: &'static [Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The stable name, which `Display` writes and `FromStr` reads.
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                $crate::names::parse(text, Self::ALL, $what)
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use impl_names;

/// The one of `variants` that is named `text`.
pub(crate) fn parse<T: Copy + Into<&'static str>>(text: &str, variants: &[T], what: &str) -> crate::Result<T> {
    let names = || variants.iter().map(|&variant| variant.into());
    names().position(|name: &str| name == text).map(|index| variants[index]).ok_or_else(|| {
        let choices = names().collect::<Vec<_>>().join(", ");
        crate::Error::new(crate::ErrorKind::BadOption, format!("{text:?} is no {what}; choose from {choices}"))
    })
}
