//! The steps after the filters.

use ndarray::{Array1, Array2, Axis, ShapeBuilder, Slice, array};
use sonoid_dsp::{
    Compression, Dct, Enhancement, append_deltas, deltas, log_energy, loud_frames, select_frames,
    subtract_mean,
};
use sonoid_simd::InstructionSet;

use crate::signals::assert_near;

#[test]
fn compression_matches_the_standard_library_in_any_layout() {
    let energies =
        Array2::from_shape_fn((7, 11), |(t, f)| (t * f) as f32 * 10f32.powi(f as i32 - 6));
    let log = (Compression::Log { floor: 1e-5 }, f32::ln as fn(f32) -> f32);
    let power = (
        Compression::Power {
            floor: 1e-5,
            exponent: 0.15,
        },
        (|x: f32| x.powf(0.15)) as _,
    );
    for set in InstructionSet::available() {
        for ((compression, curve), step) in [(log, 1), (power, 1), (log, 2)] {
            let mut found = energies.clone();
            let columns = found.slice_axis_mut(Axis(1), Slice::new(0, None, step));
            set.run(|| compression.apply(columns, 3.0)).unwrap();
            for ((t, f), &energy) in energies.indexed_iter() {
                let expected = if f as isize % step == 0 {
                    curve(3.0 * energy + 1e-5)
                } else {
                    energy
                };
                assert_near(found[(t, f)], expected, 5e-5);
            }
        }
    }
}

#[test]
fn compression_refuses_what_has_no_logarithm() {
    for (energy, gain, floor) in [
        (-1.0, 1.0, 1.0),
        (f32::NAN, 1.0, 1.0),
        (1e30, 1e30, 1.0),
        (1.0, f32::INFINITY, 1.0),
        (0.0, 1.0, 0.0),
    ] {
        assert!(
            Compression::Log { floor }
                .apply(array![[energy]].view_mut(), gain)
                .is_err()
        );
    }
}

#[test]
fn log_energy_sums_each_frame() {
    let found = log_energy(array![[1.0, 2.0], [0.0, 0.0]].view(), 1.0).unwrap();
    assert_near(found[0], 4f32.ln(), 1e-6);
    assert_near(found[1], 0.0, 1e-6);
}

#[test]
fn a_subband_dct_matches_a_hand_worked_case() {
    let input = array![[9.0, 1.0, 2.0, 6.0, 9.0], [9.0, 1.0, 1.0, 1.0, 9.0]];
    let expected = [
        9.0 * (2f32 / 3.0).sqrt(),
        -5.0 / 2f32.sqrt(),
        1.5f32.sqrt(),
        6f32.sqrt(),
        0.0,
        0.0,
    ];
    let mut by_columns = Array2::zeros((2, 5).f());
    by_columns.assign(&input);
    let dct = Dct::new(1..4, 0..3).unwrap();
    for input in [input, by_columns] {
        let found = dct.apply(input.view()).unwrap();
        assert_eq!(found.dim(), (2, 3));
        found
            .iter()
            .zip(expected)
            .for_each(|(&found, expected)| assert_near(found, expected, 1e-5));
    }
    assert!(dct.apply(Array2::zeros((2, 3)).view()).is_err());
    assert_eq!(
        dct.apply(Array2::zeros((0, 5)).view()).unwrap().dim(),
        (0, 3)
    );
    for (filters, coefficients) in [
        (3..3, 0..1),
        (0..4, 1..5),
        (0..4, 2..2),
        (0..usize::MAX, 0..1),
    ] {
        assert!(Dct::new(filters, coefficients).is_err());
    }
}

#[test]
fn deltas_are_centred_slopes() {
    let features = Array2::from_shape_fn(
        (9, 2),
        |(t, f)| if f == 0 { t as f32 } else { f32::from(t == 4) },
    );
    let ramp = [0.5, 0.8, 1.0, 1.0, 1.0, 1.0, 1.0, 0.8, 0.5];
    let impulse = [0.0, 0.0, 0.2, 0.1, 0.0, -0.1, -0.2, 0.0, 0.0];
    let found = deltas(features.view(), 2).unwrap();
    let appended = append_deltas(features.view(), 1, 2).unwrap();
    for t in 0..9 {
        assert_near(found[(t, 0)], ramp[t], 1e-6);
        assert_near(found[(t, 1)], impulse[t], 1e-6);
        assert_eq!(
            appended.row(t),
            array![features[(t, 0)], features[(t, 1)], found[(t, 0)]]
        );
    }
    assert_eq!(deltas(array![[3.0]].view(), 4).unwrap(), array![[0.0]]);
    assert!(deltas(features.view(), 0).is_err() && append_deltas(features.view(), 3, 2).is_err());
}

#[test]
fn the_mean_of_large_values_is_removed_exactly() {
    let mut features = Array2::from_shape_fn((10_000, 1), |(t, _)| 9_999.5 + (t % 2) as f32);
    subtract_mean(features.view_mut());
    assert!(features.iter().all(|value| value.abs() == 0.5));
}

#[test]
fn the_quietest_share_of_frames_is_dropped() {
    let loudness = array![5.0, 0.0, 3.0, 1.0, 4.0, 2.0];
    let kept = |quantile| {
        let flags = loud_frames(loudness.view(), quantile).unwrap();
        select_frames(loudness.view().insert_axis(Axis(1)), &flags)
            .unwrap()
            .into_iter()
            .collect::<Vec<f32>>()
    };
    assert_eq!(kept(0.0).len(), 6);
    assert_eq!(kept(0.2), [5.0, 3.0, 1.0, 4.0, 2.0]);
    assert_eq!(kept(0.5), [5.0, 3.0, 4.0]);
    assert_eq!(kept(1.0), [5.0]);
    assert!(loud_frames(array![f32::NAN].view(), 0.2).is_err());
    assert!(select_frames(Array2::zeros((2, 1)).view(), &[true]).is_err());
}

#[test]
fn empty_matrices_pass_through() {
    for shape in [(0, 0), (0, 3), (3, 0)] {
        let mut empty = Array2::zeros(shape);
        subtract_mean(empty.view_mut());
        assert_eq!(append_deltas(empty.view(), 0, 2).unwrap(), empty);
        assert_eq!(
            select_frames(empty.view(), &vec![true; shape.0]).unwrap(),
            empty
        );
    }
    assert!(
        loud_frames(Array1::zeros(0).view(), 0.2)
            .unwrap()
            .is_empty()
    );
}

#[test]
fn dereverberation_subtracts_the_decay_of_what_came_40_ms_before() {
    let enhancement = Enhancement {
        dereverberation: 0.5,
        ..Enhancement::default()
    };
    let energies = array![[100.0], [0.0], [0.0], [0.0], [30.0], [30.0], [5.0]];
    let found = enhancement.apply(energies.view()).unwrap();
    // The tail is 20, 16 and 12.8; a fifth of the last energy is left.
    for (&found, expected) in found.iter().zip([100.0, 0.0, 0.0, 0.0, 20.0, 22.0, 1.0]) {
        assert_near(found, expected, 1e-4);
    }
}

#[test]
fn a_spectral_floor_spreads_a_peak_binomially_within_its_frame() {
    let enhancement = Enhancement {
        spectral_floor: 1.0,
        ..Enhancement::default()
    };
    let mut energies = Array2::zeros((2, 21));
    energies[[0, 10]] = 65_536.0;
    energies[[0, 20]] = 0.001;
    let found = enhancement.apply(energies.view()).unwrap();
    // Sixteen choose 8, 7 and 6.
    for (filter, expected) in [(10, 65_536.0 + 12_870.0), (9, 11_440.0), (12, 8_008.0)] {
        assert_near(found[[0, filter]], expected, 0.1);
    }
    assert_eq!(found.row(1).sum(), 0.0);
}
