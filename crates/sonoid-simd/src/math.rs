//! Exponentials and logarithms of vectors. The polynomials are minimax fits of relative error.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::prelude::*;

/// Adding 1.5 · 2²³ to a number rounds it to an integer and leaves that in the low bits.
pub(crate) const ROUND: f32 = 12_582_912.0;

/// 2ˣ for x ≤ 127, with a relative error under 4e-6. Arguments below -100 give 2⁻¹⁰⁰, which keeps
/// later products clear of slow subnormal numbers.
#[inline(always)]
pub(crate) fn exp2<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, x: V) -> V {
    const SERIES: [f32; 5] = [0.009_582_853, 0.055_906_426, 0.240_240_99, 0.693_124_2, 1.0];
    let x = x.max(-100.0);
    #[cfg(target_arch = "x86_64")]
    if let (16, Some(avx512)) = (V::LEN, simd.level().as_avx512()) {
        let x = fearless_simd::f32x16::from_slice(avx512, x.as_slice());
        return V::from_slice(simd, exp2_avx512(avx512, x).as_slice());
    }
    let rounded = x + ROUND;
    let power = polynomial(simd, x - (rounded - ROUND), SERIES);
    V::from_bits(power.to_bits() + (rounded.to_bits() << 23))
}

#[cfg(target_arch = "x86_64")]
type Wide = fearless_simd::f32x16<fearless_simd::x86::Avx512>;

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// AVX-512 has an instruction for the fraction and one for the scaling, in place of five.
    #[inline(always)]
    fn exp2_avx512(simd: Avx512, x: Wide) -> Wide {
        use std::arch::x86_64::{_mm512_reduce_ps, _mm512_scalef_ps};
        const ROUND_DOWN_QUIETLY: i32 = 0b1001;
        const SERIES: [f32; 5] = [0.013_426_685, 0.052_242_473, 0.241_280_2, 0.693_044_84, 1.0];
        let fraction: Wide = _mm512_reduce_ps::<ROUND_DOWN_QUIETLY>(x.into()).simd_into(simd);
        _mm512_scalef_ps(polynomial(simd, fraction, SERIES).into(), x.into()).simd_into(simd)
    }
);

/// The natural logarithm of positive normal numbers, with a relative error under 3e-7.
#[inline(always)]
pub(crate) fn ln<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, x: V) -> V {
    const SERIES: [f32; 8] = [
        0.087_348_41,
        -0.143_075_21,
        0.149_179_74,
        -0.165_705_08,
        0.199_620_72,
        -0.250_017_55,
        0.333_339_5,
        -0.499_999_9,
    ];
    const MANTISSA: u32 = (1 << 23) - 1;
    // x = 2^exponent · (1 + t), with 1 + t between √½ and √2.
    let bits = x.to_bits() + (1_f32.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = V::from_bits((bits >> 23) + ROUND.to_bits()) - (ROUND + 127.0);
    let t = V::from_bits((bits & MANTISSA) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    exponent.mul_add(LN_2, (t * t).mul_add(polynomial(simd, t, SERIES), t))
}

/// Horner's rule, highest power first.
#[inline(always)]
fn polynomial<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
    simd: S,
    x: V,
    series: [f32; N],
) -> V {
    let mut sum = V::splat(simd, series[0]);
    for &coefficient in &series[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{InstructionSet, dispatch};

    #[inline(always)]
    fn both<S: Simd>(simd: S, power: f32, x: f32) -> (f32, f32) {
        let (power, x) = (S::f32s::splat(simd, power), S::f32s::splat(simd, x));
        (exp2(simd, power)[0], ln(simd, x)[0])
    }

    #[test]
    fn exp2_and_ln_keep_their_stated_error() {
        for set in InstructionSet::available() {
            for step in -100_000..120_000 {
                let power = step as f32 / 1000.0;
                let x = power.exp2();
                let (exp, log) = set.run(|| dispatch!(simd => both(simd, power, x)));
                let (true_exp, true_log) = (f64::from(power).exp2(), f64::from(x).ln());
                assert!((f64::from(exp) - true_exp).abs() <= 4e-6 * true_exp);
                assert!((f64::from(log) - true_log).abs() <= 3e-7 * true_log.abs());
            }
        }
    }
}
