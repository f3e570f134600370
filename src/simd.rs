//! The vector instructions that the kernels use, chosen once at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best that the processor has. `TWAY_SIMD=baseline` or `avx2` caps it, so that tests can compare them.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("TWAY_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or_else(Level::new, Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}
