//! Enums whose variants have stable names, for flags and reports.

/// Gives an enum `ALL`, `name`, `Display` and, with the feature `serde`, its name as its stored form. The module `parse`
/// reads the names back.
///
/// The enum derives strum's `IntoStaticStr` and `VariantArray`. `$what` is the enum's name in a message.
macro_rules! impl_names {
    ($type:ident, $what:literal) => {
        impl $type {
            /// Every variant.
            pub const ALL: &'static [Self] = <Self as strum::VariantArray>::VARIANTS;

            pub(crate) const WHAT: &'static str = $what;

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

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}

pub(crate) use impl_names;
