//! The choice of vector instructions, made at run time.

use fearless_simd::Level;

use crate::names::impl_names;

/// A cap on the vector instructions that the engines use.
///
/// A cap above what the CPU has gives the best that it does have, and one for another architecture gives `Scalar`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Simd {
    /// The best that the CPU has.
    #[default]
    Auto,
    /// Portable code, with nothing beyond the build target's baseline.
    Scalar,
    /// x86 SSE2.
    Sse2,
    /// x86 SSE4.2.
    #[strum(serialize = "sse4.2")]
    Sse4_2,
    /// x86 AVX2, with BMI2.
    Avx2,
    /// x86 AVX-512, as on Ice Lake, Zen 4 and later.
    Avx512,
    /// Arm NEON.
    Neon,
}

impl_names!(Simd, "SIMD level");

impl Simd {
    /// The level that this cap gives on this CPU. It is never `Auto`.
    pub fn resolve(self) -> Self {
        self.choose().0
    }

    pub(crate) fn level(self) -> Level {
        self.choose().1
    }

    fn choose(self) -> (Self, Level) {
        let mut allowed = ladder().into_iter().skip_while(|&(name, _)| self != Self::Auto && name != self);
        allowed.find_map(|(name, level)| Some((name, level?))).unwrap_or((Self::Scalar, Level::fallback()))
    }
}

/// `fearless_simd::dispatch!`, for code on vectors of 512 bits.
///
/// With debug assertions, each operation on a portable vector of this width is hundreds of pointer checks, and the
/// kernels would take minutes to compile. So there the portable level uses the vectors of the target's baseline.
macro_rules! dispatch_wide {
    ($level:expr, $simd:ident => $work:expr) => {
        std::cfg_select! {
            all(debug_assertions, target_arch = "x86_64") => {
                match ($level.as_avx512(), $level.as_avx2(), $level.as_sse4_2()) {
                    (Some($simd), ..) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
                    (_, Some($simd), _) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
                    (.., Some($simd)) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
                    _ => {
                        let $simd = fearless_simd::Level::new().as_sse2().expect("every x86-64 CPU has SSE2");
                        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
                    }
                }
            }
            all(debug_assertions, target_arch = "aarch64", target_feature = "neon") => {{
                let $simd = $level.as_neon().or(fearless_simd::Level::new().as_neon()).expect("the target has NEON");
                fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
            }}
            _ => { fearless_simd::dispatch!($level, $simd => $work) }
        }
    };
}

pub(crate) use dispatch_wide;

/// Evaluates an expression with `popcnt` and the BMI instructions, if `level` has them.
///
/// It is `dispatch!` for scalar code, which is compiled twice and not once for each level. As there, all that the
/// expression calls must be `#[inline(always)]`, closures included.
macro_rules! with_bit_instructions {
    ($level:expr, $work:expr) => {
        $crate::simd::call_with_bit_instructions(
            $level,
            #[inline(always)]
            || $work,
        )
    };
}

pub(crate) use with_bit_instructions;

#[inline(always)]
pub(crate) fn call_with_bit_instructions<T>(level: Level, work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = level.as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, work);
    }
    let _ = level;
    work()
}

/// The width of a vector register at `level`.
#[inline(always)]
pub(crate) fn vector_bits(level: Level) -> usize {
    #[inline(always)]
    fn of<S: fearless_simd::Simd>(_: S) -> usize {
        8 * <S::u8s as fearless_simd::SimdBase<S>>::LEN
    }
    fearless_simd::dispatch!(level, simd => of(simd))
}

/// This architecture's levels, best first, each with its proof if the CPU has it.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn ladder() -> [(Simd, Option<Level>); 4] {
    let cpu = Level::new();
    [
        (Simd::Avx512, cpu.as_avx512().map(Level::Avx512)),
        (Simd::Avx2, cpu.as_avx2().map(Level::Avx2)),
        (Simd::Sse4_2, cpu.as_sse4_2().map(Level::Sse4_2)),
        (Simd::Sse2, cpu.as_sse2().map(Level::Sse2)),
    ]
}

#[cfg(target_arch = "aarch64")]
fn ladder() -> [(Simd, Option<Level>); 1] {
    [(Simd::Neon, Level::new().as_neon().map(Level::Neon))]
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
fn ladder() -> [(Simd, Option<Level>); 0] {
    []
}
