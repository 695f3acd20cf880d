//! Exponentials and logarithms of vectors. The polynomials are minimax fits of relative error.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::prelude::*;

/// 2ˣ for x ≤ 127, within 3e-7 of its value. Arguments below -100 give 2⁻¹⁰⁰, which keeps later
/// products clear of slow subnormal numbers.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding 1.5 · 2²³ rounds to an integer and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    const SERIES: [f32; 6] = [
        0.001_326_472_7,
        0.009_671_513,
        0.055_507_336,
        0.240_222_42,
        0.693_146_94,
        1.0,
    ];
    let x = x.max(-100.0);
    let rounded = x + ROUND;
    let power = polynomial(simd, x - (rounded - ROUND), SERIES);
    S::f32s::from_bits(power.to_bits() + (rounded.to_bits() << 23))
}

/// The natural logarithm of positive normal numbers, within 3e-7 of its value.
#[inline(always)]
pub(crate) fn ln<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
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
    // x = 2^exponent · (1 + t), with 1 + t between √½ and √2.
    let bits: S::i32s = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let t = (bits - (exponent << 23)).bitcast::<S::f32s>() - 1.0;
    let fraction = (t * t).mul_add(polynomial(simd, t, SERIES), t);
    S::f32s::float_from(exponent).mul_add(LN_2, fraction)
}

/// Horner's rule, highest power first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, x: S::f32s, series: [f32; N]) -> S::f32s {
    let mut sum = S::f32s::splat(simd, series[0]);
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
                assert!((f64::from(exp) - true_exp).abs() <= 3e-7 * true_exp);
                assert!((f64::from(log) - true_log).abs() <= 3e-7 * true_log.abs());
            }
        }
    }
}
