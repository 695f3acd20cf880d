//! The choice of instruction set.

use std::cell::Cell;
use std::fmt;
use std::sync::LazyLock;

use fearless_simd::Level;

/// Evaluates the body with a token of the current instruction set, compiled once for each set.
///
/// Whatever the body calls must be `#[inline(always)]`, or it is compiled for the baseline.
macro_rules! dispatch {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::InstructionSet::current().level, $simd => $body)
    };
}
pub(crate) use dispatch;

static DEFAULT: LazyLock<InstructionSet> = LazyLock::new(|| {
    let wanted = std::env::var("SONOID_SIMD").unwrap_or_default();
    let sets = InstructionSet::available();
    *sets.iter().find(|s| s.name == wanted).unwrap_or(&sets[0])
});

thread_local! {
    static FORCED: Cell<Option<InstructionSet>> = const { Cell::new(None) };
}

/// A set of vector instructions that this processor has.
///
/// Kernels use the widest set, unless the environment variable `SONOID_SIMD` names another
/// available one (`avx2`, `sse4.2`, `sse2`). Tests go through all of them:
///
/// ```
/// use sonoid_simd::InstructionSet;
///
/// for set in InstructionSet::available() {
///     set.run(|| assert_eq!(InstructionSet::current().name(), set.name()));
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// The sets that this processor has, widest first. There is at least one.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("sse2", best.as_sse2().map(Level::Sse2)),
            ("scalar", best.is_fallback().then_some(best)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = match best.is_fallback() {
            true => [("scalar", Some(best))],
            false if cfg!(target_arch = "aarch64") => [("neon", Some(best))],
            false => [("simd128", Some(best))],
        };
        levels
            .into_iter()
            .filter_map(|(name, level)| level.map(|level| Self { name, level }))
            .collect()
    }

    /// The set that kernels called from this thread use.
    pub fn current() -> Self {
        FORCED.get().unwrap_or_else(|| *DEFAULT)
    }

    /// The usual name in lower case, such as `avx2` or `neon`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Runs `work` with this thread's kernels on this set. Other threads are not affected.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<InstructionSet>);
        impl Drop for Restore {
            fn drop(&mut self) {
                FORCED.set(self.0);
            }
        }
        let _restore = Restore(FORCED.replace(Some(self)));
        work()
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
