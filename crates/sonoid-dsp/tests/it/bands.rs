//! The steps from mel energies to a band's frames, on every instruction set, against naive `f64`
//! versions, at sizes that fill no vector evenly.

use ndarray::{Array2, ArrayRef, Axis, Dimension, concatenate, s};
use rand::RngExt;
use sonoid_dsp::{Cepstra, CepstraSettings, Columns, Compression, Enhancement, Loudness};
use sonoid_simd::InstructionSet;

use crate::signals::random;

fn for_each_case(test: impl Fn(&Array2<f32>, &Array2<f64>)) {
    for shape in [(1, 2), (7, 17), (33, 80), (163, 71)] {
        let rng = &mut random(1);
        let energies =
            Array2::from_shape_simple_fn(shape, || rng.random_range(-9.0..5.0_f32).exp());
        for set in InstructionSet::available() {
            set.run(|| test(&energies, &energies.mapv(f64::from)));
        }
    }
}

#[track_caller]
fn assert_close<D: Dimension>(found: &ArrayRef<f32, D>, expected: &ArrayRef<f64, D>) {
    assert_eq!(found.shape(), expected.shape());
    for (&found, expected) in found.iter().zip(expected) {
        let error = (f64::from(found) - expected).abs() / expected.abs().max(1.0);
        assert!(
            error < 1e-4,
            "{found} is not {expected} on {}",
            InstructionSet::current()
        );
    }
}

/// The value `by` frames later, with the ends repeated.
fn shifted(x: &Array2<f64>, by: isize) -> Array2<f64> {
    let frame = |t: usize| t.saturating_add_signed(by).min(x.nrows() - 1);
    Array2::from_shape_fn(x.dim(), |(t, column)| x[[frame(t), column]])
}

#[test]
fn enhancement() {
    let enhancement = Enhancement {
        smoothing_reach: 1,
        noise_subtraction: 2.0,
        dereverberation: 0.3,
        spectral_floor: 0.1,
    };
    for_each_case(|energies, x| {
        let mut x = (shifted(x, -1) + x + shifted(x, 1)) / 3.0;
        for mut filter in x.columns_mut() {
            let step = filter.len().div_ceil(150);
            let mut sample = Vec::from_iter(filter.iter().copied().step_by(step));
            sample.sort_by(f64::total_cmp);
            filter.mapv_inplace(|x| (x - 2.0 * sample[sample.len() / 5]).max(0.1 * x));
            let (dry, mut echo) = (filter.to_vec(), 0.0);
            for (x, earlier) in filter.iter_mut().skip(4).zip(dry) {
                echo = 0.8 * echo + 0.2 * earlier;
                *x = (*x - 0.3 * echo).max(0.2 * *x);
            }
        }
        let mut envelope = x.clone();
        for _ in 0..8 {
            let sides = &envelope.slice(s![.., ..-2]) + &envelope.slice(s![.., 2..]);
            let mut inner = envelope.slice_mut(s![.., 1..x.ncols() - 1]);
            inner.zip_mut_with(&sides, |own, sides| *own = *own / 2.0 + sides / 4.0);
        }
        assert_close(
            &enhancement.apply(energies.view()).unwrap(),
            &(x + envelope * 0.1),
        );
    });
}

#[test]
fn loudness() {
    for_each_case(|energies, x| {
        let band = x.slice(s![.., 1..]);
        let gain = band.mean().unwrap().recip();
        let found = Loudness::new(energies.view(), 1..x.ncols()).unwrap();
        assert!((f64::from(found.gain) / gain - 1.0).abs() < 1e-5);
        assert_close(&found.frames, &(&band * gain + 1e-5).ln().sum_axis(Axis(1)));
        for fault in [-1e-9, f32::NAN, f32::INFINITY] {
            let mut energies = energies.clone();
            energies[[0, 1]] = fault;
            assert!(Loudness::new(energies.view(), 1..2).is_err());
            assert!(Loudness::new(energies.view(), 0..1).is_ok());
        }
    });
}

#[test]
fn cepstra() {
    for_each_case(|energies, x| {
        let (filters, count) = (x.ncols() - 1, x.ncols() / 2);
        let plan = Cepstra::new(CepstraSettings {
            filters: 1..x.ncols(),
            compression: Compression::Power {
                floor: 1e-5,
                exponent: 0.1,
            },
            coefficients: 0..count,
            energy_floor: None,
            delta_reach: 1,
            layout: vec![Columns::Delta(0..1), Columns::Static(0..count)],
        })
        .unwrap();
        let cosines = Array2::from_shape_fn((filters, count), |(n, k)| {
            let angle = std::f64::consts::PI * k as f64 * (n as f64 + 0.5) / filters as f64;
            (2.0 / filters as f64).sqrt() * angle.cos()
        });
        let statics = (&x.slice(s![.., 1..]) * 2.0 + 1e-5).powf(0.1).dot(&cosines);
        let slopes = (shifted(&statics, 1) - shifted(&statics, -1)) / 2.0;
        let all = concatenate![Axis(1), slopes.slice(s![.., ..1]), statics];
        let keep = Vec::from_iter((0..x.nrows()).map(|frame| frame % 2 == 0));
        let found = plan.features(energies.view(), 2.0, &keep).unwrap();
        assert_close(&found, &all.slice(s![..;2, ..]));
        for fault in [-1e-9, f32::NAN, f32::MAX] {
            let mut energies = energies.clone();
            *energies.last_mut().unwrap() = fault;
            assert!(plan.features(energies.view(), 2.0, &keep).is_err());
        }
    });
}
