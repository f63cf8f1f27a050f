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
    /// x86 SSE2, which is the baseline of x86-64, and so resolves to `Scalar`.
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

/// Evaluates an expression with the instructions of a [`Level`].
///
/// - `dispatch!(level, simd => work)` is for vector code. It is compiled for each level, with `simd` as that level's token.
/// - `dispatch!(level, work)` is for scalar code that gains from `popcnt` and BMI. It is compiled with AVX2 and without.
///
/// All that `work` calls must be `#[inline(always)]`, closures included, or it is compiled without those instructions.
/// A profile shows the kernel as the enclosing function, followed by the level.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        'found: {
            #[cfg(target_arch = "x86_64")]
            if let Some($simd) = level.as_avx512() {
                break 'found $crate::simd::dispatch!(@avx512 $work);
            } else if let Some($simd) = level.as_avx2() {
                break 'found $crate::simd::dispatch!(@avx2 $work);
            } else if let Some($simd) = level.as_sse4_2() {
                break 'found $crate::simd::dispatch!(@sse4_2 $work);
            }
            #[cfg(target_arch = "aarch64")]
            if let Some($simd) = level.as_neon() {
                break 'found $crate::simd::dispatch!(@neon $work);
            }
            let $simd = fearless_simd::Fallback::new();
            break 'found $crate::simd::dispatch!(@scalar $work);
        }
    }};
    ($level:expr, $work:expr) => {{
        let _level: fearless_simd::Level = $level;
        'found: {
            #[cfg(target_arch = "x86_64")]
            if _level.as_avx2().is_some() {
                break 'found $crate::simd::dispatch!(@avx2 $work);
            }
            break 'found $crate::simd::dispatch!(@scalar $work);
        }
    }};

    // Each list is what `fearless_simd` has detected when it hands out that level's token.
    (@avx512 $work:expr) => {
        $crate::simd::dispatch!(@call avx512, $work, "fxsr,adx,aes,avx512bitalg,avx512bw,avx512cd,avx512dq,avx512f,\
            avx512ifma,avx512vbmi,avx512vbmi2,avx512vl,avx512vnni,avx512vpopcntdq,bmi1,bmi2,cmpxchg16b,fma,gfni,lzcnt,\
            movbe,pclmulqdq,popcnt,rdrand,rdseed,sha,vaes,vpclmulqdq,xsave,xsavec,xsaveopt,xsaves")
    };
    (@avx2 $work:expr) => {
        $crate::simd::dispatch!(@call avx2, $work, "fxsr,avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,lzcnt,movbe,popcnt,xsave")
    };
    (@sse4_2 $work:expr) => {
        $crate::simd::dispatch!(@call sse4_2, $work, "fxsr,sse4.2,cmpxchg16b,popcnt")
    };
    (@neon $work:expr) => {
        $crate::simd::dispatch!(@call neon, $work, "neon")
    };
    (@scalar $work:expr) => {{
        #[inline]
        fn scalar<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        scalar(#[inline(always)] || $work)
    }};
    (@call $name:ident, $work:expr, $features:literal) => {{
        #[inline]
        #[target_feature(enable = $features)]
        fn $name<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        let work = $crate::simd::once(#[inline(always)] || $work);
        // SAFETY: this is reached only with a token that proves that the CPU has these features.
        unsafe { $name(work) }
    }};
}

pub(crate) use dispatch;

/// Lets a closure be written outside the `unsafe` block that calls it: only an argument can have an attribute.
#[inline(always)]
pub(crate) fn once<T, F: FnOnce() -> T>(work: F) -> F {
    work
}

/// The width of a vector register at `level`.
#[inline(always)]
pub(crate) fn vector_bits(level: Level) -> usize {
    #[inline(always)]
    fn of<S: fearless_simd::Simd>(_: S) -> usize {
        8 * <S::u8s as fearless_simd::SimdBase<S>>::LEN
    }
    dispatch!(level, simd => of(simd))
}

/// This architecture's levels, best first, each with its proof if the CPU has it.
#[cfg(target_arch = "x86_64")]
fn ladder() -> [(Simd, Option<Level>); 3] {
    let cpu = Level::new();
    [
        (Simd::Avx512, cpu.as_avx512().map(Level::Avx512)),
        (Simd::Avx2, cpu.as_avx2().map(Level::Avx2)),
        (Simd::Sse4_2, cpu.as_sse4_2().map(Level::Sse4_2)),
    ]
}

#[cfg(target_arch = "aarch64")]
fn ladder() -> [(Simd, Option<Level>); 1] {
    [(Simd::Neon, Level::new().as_neon().map(Level::Neon))]
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn ladder() -> [(Simd, Option<Level>); 0] {
    []
}
