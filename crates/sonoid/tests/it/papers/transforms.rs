use approx::assert_abs_diff_eq;
use sonoid::ndarray::{Array2, Axis, array};
use sonoid::papers::{FrontEnd, features};
use sonoid::{Scatter, Transform};

use super::*;

// The LAPACK that `Scatter` calls.
#[allow(unsafe_code)]
#[link(name = "openblas")]
unsafe extern "C" {}

#[track_caller]
fn assert_matrix(transform: &Transform, expected: &[f32]) {
    let got: Vec<_> = transform.matrix().iter().copied().collect();
    assert_abs_diff_eq!(&got[..], expected, epsilon = 1e-5);
}

/// Four points with variance 25 along (0.8, 0.6) and 1 along (-0.6, 0.8).
fn tilted() -> Array2<f32> {
    array![[5.0, 1.0], [5.0, -1.0], [-5.0, 1.0], [-5.0, -1.0]].dot(&array![[0.8, 0.6], [-0.6, 0.8]])
}

#[test]
fn whitening_finds_the_axes_however_frames_are_grouped() {
    let points = tilted() + 10.0;
    for group in [4, 3, 1] {
        let mut scatter = Scatter::new(2).unwrap();
        for class in points.axis_chunks_iter(Axis(0), group) {
            scatter.add_class(class).unwrap();
        }
        assert_matrix(&scatter.whitening(2).unwrap(), &[0.16, -0.6, 0.12, 0.8]);
        assert_matrix(&scatter.whitening(1).unwrap(), &[0.16, 0.12]);
    }
}

#[test]
fn lda_gives_fishers_direction() {
    // The means differ by 25 along the first axis and 1 along the second, so W⁻¹d is (1, 1) in
    // those axes, and its variance within a class is 26.
    let mut scatter = Scatter::new(2).unwrap();
    scatter.add_class(tilted().view()).unwrap();
    scatter
        .add_class((tilted() + array![19.4, 15.8]).view())
        .unwrap();
    assert_matrix(
        &scatter.lda(1).unwrap(),
        &[0.2, 1.4].map(|x| x / 26_f32.sqrt()),
    );
    assert!(scatter.lda(2).unwrap_err().to_string().contains("classes"));
}

#[test]
fn unusable_features_are_refused() {
    assert!(Scatter::new(0).is_err() && Scatter::new(usize::MAX).is_err());
    let mut scatter = Scatter::new(2).unwrap();
    assert!(scatter.whitening(2).is_err());
    assert!(scatter.add_class(array![[1.0]].view()).is_err());
    assert!(scatter.add_class(array![[1.0, f32::NAN]].view()).is_err());
    scatter.add_class(Array2::ones((9, 2)).view()).unwrap();
    assert!(
        scatter
            .whitening(2)
            .unwrap_err()
            .to_string()
            .contains("variance")
    );
    assert!(scatter.whitening(3).is_err());
}

#[test]
fn a_recipe_carries_a_fitted_whitening() {
    let mut recipe = MultiSnrRecipe::clean_fullband();
    let clip = audio(&[samples("enroll/john/1"), samples("enroll/linda/1")].concat());
    let of = |recipe: &_| {
        features(MultiSnr::new(recipe).unwrap().front_end(), &clip)
            .unwrap()
            .remove(0)
    };
    let mut scatter = Scatter::new(48).unwrap();
    scatter.add_class(of(&recipe).view()).unwrap();
    recipe.front_end.bands[0].transform = Some(scatter.whitening(30).unwrap());

    let white = of(&recipe);
    let centred = &white - &white.mean_axis(Axis(0)).unwrap();
    let covariance = centred.t().dot(&centred) / white.nrows() as f32;
    assert!(
        (covariance - Array2::<f32>::eye(30))
            .iter()
            .all(|error| error.abs() < 1e-3)
    );

    let bytes = enrolled(MultiSnr::new(&recipe).unwrap())
        .to_bytes()
        .unwrap();
    let gallery = Gallery::<MultiSnr>::from_bytes_custom(&bytes).unwrap();
    assert_eq!(gallery.recognizer().front_end().dimensions(), [30]);
    assert_names_both(&gallery);
}
