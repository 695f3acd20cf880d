//! Bad input gets an error that says what is wrong.

use std::ops::ControlFlow;

use ndarray::{Array2, CowArray, Ix2, array};
use sonoid_gmm::{
    AdaptedBank, Bank, Error, Floors, FrameSource, Gmm, Order, SourceError, Statistics, Training,
    em, kmeans,
};
use sonoid_simd::InstructionSet;

use crate::faults::training;
use crate::support::Random;

#[track_caller]
fn assert_says<T>(result: Result<T, impl ToString>, words: &str) {
    let message = result.err().expect("this must fail").to_string();
    assert!(
        message.contains(words),
        "{message:?} does not say {words:?}"
    );
}

#[test]
fn invalid_parameters() {
    let gmm = |w, m, v| Gmm::new(array![w, 0.5], array![[m], [0.0]], array![[v], [1.0]]);
    assert_says(gmm(0.75, 0.0, 1.0), "sum of the weights is 1.25");
    assert_says(gmm(-0.5, 0.0, 1.0), "a weight is -0.5");
    assert_says(gmm(0.5, f32::NAN, 1.0), "a mean is NaN");
    assert_says(gmm(0.5, 0.0, 0.0), "a variance is 0");
    assert_says(
        Gmm::new(array![1.0], array![[0.0]], array![[1.0, 1.0]]),
        "2 dimensions",
    );
    assert_says(
        Gmm::new(array![1.0], array![[]], array![[]]),
        "dimensions is 0",
    );
    assert_says(
        Statistics::new(array![-1.0], array![[0.0]], None),
        "a count is -1",
    );

    let stored = serde_json::to_string(&gmm(0.5, 0.0, 7.0).unwrap()).unwrap();
    assert_says(
        serde_json::from_str::<Gmm>(&stored.replace('7', "-7")),
        "a variance is -7",
    );
}

#[test]
fn invalid_settings() {
    let frames = Random::new(0).normal((20, 2));
    let floors = Floors {
        absolute_variance: 0.0,
        ..Floors::default()
    };
    assert_says(
        training(0).train(&frames),
        "components is 0, but must be from 1 to",
    );
    assert_says(
        training(usize::MAX).train(&frames),
        "must be from 1 to 16777216",
    );
    assert_says(
        Training {
            tolerance: f64::NAN,
            ..training(2)
        }
        .train(&frames),
        "tolerance is NaN",
    );
    assert_says(
        Training {
            floors,
            ..training(2)
        }
        .train(&frames),
        "absolute_variance is 0",
    );
    for sample_frames in [0, usize::MAX] {
        assert!(
            Training {
                sample_frames,
                ..training(2)
            }
            .train(&frames)
            .is_ok()
        );
    }
}

#[test]
fn fewer_frames_than_components() {
    for found in [0, 1, 7] {
        let frames = Random::new(0).normal((found, 3));
        let words = format!("found {found} frames, but at least 8 are needed");
        assert_says(training(8).train(&frames), &words);
        assert_says(kmeans::seed(frames.view(), 8, 0), &words);
    }
    assert_says(
        training(8).train(&Vec::<Array2<f32>>::new()),
        "found 0 frames, but at least 8",
    );
}

#[test]
fn no_frames_have_no_scores() {
    let (gmm, none) = (Random::new(0).gmm((3, 2), 1.0), Array2::zeros((0, 2)));
    assert_eq!(gmm.posteriors(none.view()).unwrap().dim(), (0, 3));
    assert_eq!(
        Bank::new([&gmm])
            .unwrap()
            .log_densities(none.view())
            .unwrap()
            .dim(),
        (0, 1)
    );
    let adapted = AdaptedBank::new(&gmm, [&gmm]).unwrap();
    assert_eq!(
        adapted.score(none.view(), 2).unwrap().speakers.dim(),
        (0, 1)
    );
    let statistics = gmm.statistics(none.view(), Order::Second).unwrap();
    assert_says(
        em::maximization(&gmm, &statistics, &Floors::default()),
        "found 0 frames",
    );
}

#[test]
fn bad_frames_are_named_by_every_scorer() {
    let mut random = Random::new(0);
    let gmm = random.gmm((20, 3), 1.0);
    let (bank, adapted) = (
        Bank::new([&gmm]).unwrap(),
        AdaptedBank::new(&gmm, [&gmm]).unwrap(),
    );
    let values = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30];
    for (set, value) in InstructionSet::available()
        .iter()
        .flat_map(|&set| values.map(|v| (set, v)))
    {
        let words = if value.is_finite() {
            "frame 93 is too far"
        } else {
            "frame 93 holds"
        };
        let mut frames = random.frames(&gmm, 100);
        frames[[93, 1]] = value;
        set.run(|| {
            assert_says(gmm.log_densities(frames.view()), words);
            assert_says(gmm.posteriors(frames.view()), words);
            assert_says(gmm.top_components(frames.view(), 5), words);
            assert_says(gmm.statistics(frames.view(), Order::Second), words);
            assert_says(bank.log_densities(frames.view()), words);
            assert_says(adapted.score(frames.view(), 5), words);
            assert!(training(4).train(&frames).is_err());
        });
    }
}

#[test]
fn mismatched_shapes() {
    let mut random = Random::new(0);
    let (gmm, other) = (random.gmm((4, 3), 1.0), random.gmm((4, 2), 1.0));
    let (frames, narrow) = (random.frames(&gmm, 9), random.frames(&other, 9));
    let words = "found 2 dimensions, but expected 3";
    assert_says(gmm.log_densities(narrow.view()), words);
    assert_says(Bank::new([&gmm, &other]), words);
    assert_says(AdaptedBank::new(&gmm, [&other]), words);
    assert_says(kmeans::lloyd(narrow.view(), gmm.means(), 1), words);
    assert_says(
        training(2).train(&vec![frames.view(), narrow.view()]),
        words,
    );
    assert_says(Bank::new([]), "models is 0");
    assert_says(
        gmm.top_components(frames.view(), 5),
        "top is 5, but must be from 1 to 4",
    );

    let mut second = gmm.statistics(frames.view(), Order::Second).unwrap();
    let first = gmm.statistics(frames.view(), Order::First).unwrap();
    assert_says(
        second.merge(&Statistics::from_model(&other, 1.0).unwrap()),
        words,
    );
    assert_says(second.merge(&first), "second order is needed");
    assert_says(
        em::maximization(&gmm, &first, &Floors::default()),
        "second order is needed",
    );
}

#[test]
fn the_first_part_that_fails_is_named() {
    struct Files;
    impl FrameSource for Files {
        fn parts(&self) -> usize {
            9
        }

        fn read(&self, part: usize) -> Result<CowArray<'_, f32, Ix2>, SourceError> {
            match part {
                0..4 => Ok(Random::new(part as u64).normal((10, 2)).into()),
                _ => Err("no such file".into()),
            }
        }
    }
    assert_says(
        training(2).train(&Files),
        "part 4 of the frames: no such file",
    );
    let parts = vec![array![[0.0], [1.0]], array![[2.0], [f32::NAN]]];
    assert_says(
        training(2).train(&parts),
        "part 1 of the frames: frame 1 holds",
    );
}

#[test]
fn progress_can_cancel() {
    let (frames, settings) = (Random::new(0).normal((200, 2)), training(5));
    let mut calls = 0;
    let result = settings.refine(settings.start(&frames).unwrap(), &frames, |report| {
        calls += 1;
        if report.iterations == 1 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    assert!(matches!(result, Err(Error::Cancelled)));
    assert_eq!(calls, 2);
}
