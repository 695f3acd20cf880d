//! The synthetic speech in `samples/`, and galleries of it.

use std::path::{Path, PathBuf};

use sonoid::{
    Audio, Comparison, Corpus, Gallery, Identification, Progress, Recognizer, dsp::augment,
    robust::RobustRecipe,
};

pub(crate) const RATE: u32 = 16_000;
pub(crate) const SECOND: usize = RATE as usize;

pub(crate) fn sample(name: &str) -> PathBuf {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).join(name)
}

pub(crate) fn read(audio: &Audio) -> Vec<f32> {
    let (samples, rate) = audio.to_vec().unwrap();
    sonoid::dsp::resample(&samples, rate, RATE).unwrap()
}

/// The samples of a FLAC file in `samples/`.
pub(crate) fn samples(name: &str) -> Vec<f32> {
    read(&Audio::open(sample(&format!("{name}.flac"))).unwrap())
}

pub(crate) fn audio(samples: &[f32]) -> Audio {
    Audio::new(samples, RATE).unwrap()
}

/// The enrolment clips of john and linda.
pub(crate) fn corpus() -> Corpus {
    Corpus::open(sample("enroll")).unwrap()
}

pub(crate) fn enrolled<R: Recognizer>(mut gallery: Gallery<R>) -> Gallery<R> {
    gallery.enroll_all(&corpus(), Progress::SILENT).unwrap();
    gallery
}

pub(crate) fn identify<R: Recognizer>(gallery: &Gallery<R>, samples: &[f32]) -> Identification {
    gallery.identify(&audio(samples)).unwrap()
}

pub(crate) fn score(result: &Identification, name: &str) -> f32 {
    let mut ranking = result.ranking().iter();
    ranking.find(|who| who.speaker() == name).unwrap().score()
}

/// What a recogniser itself makes of a clip.
pub(crate) fn comparisons<R: Recognizer>(
    recognizer: &R,
    voiceprints: &[&R::Voiceprint],
    samples: &[f32],
) -> Vec<Comparison> {
    let mut probe = R::Probe::default();
    for piece in recognizer.segmenter().read(&audio(samples)).unwrap() {
        recognizer.add_piece(&mut probe, &piece.unwrap()).unwrap();
    }
    let roster = recognizer.roster(voiceprints).unwrap();
    recognizer.compare(&probe, &roster).unwrap()
}

#[track_caller]
pub(crate) fn assert_names_both<R: Recognizer>(gallery: &Gallery<R>) {
    for name in ["john", "linda"] {
        let result = identify(gallery, &samples(&format!("test/{name}")));
        assert_eq!(result.decision().speaker(), Some(name));
    }
}

/// Twelve voices: john's and linda's at six speeds, each with the `seconds` of all three clips.
pub(crate) fn crowd(seconds: std::ops::Range<f64>) -> Corpus {
    let mut crowd = Corpus::default();
    for (name, clip) in corpus().recordings() {
        let clip = read(&clip.clone().range(seconds.clone()));
        for speed in [0.76, 0.84, 0.92, 1.08, 1.16, 1.25] {
            let changed = augment::change_speed(&clip, speed).unwrap();
            crowd.extend([(format!("{name} at {speed}"), audio(&changed))]);
        }
    }
    crowd
}

/// A wide and a telephone band, small enough to train in a moment.
pub(crate) fn small_robust_recipe() -> RobustRecipe {
    let mut recipe = RobustRecipe::default();
    let small = |filters: std::ops::Range<usize>, weight| {
        let mut band = recipe.bands[0].clone();
        (band.filters, band.level_filters) = (filters.clone(), filters);
        (band.cepstra, band.aligned) = ([16, 8, 0], [12, 4]);
        (
            band.components,
            band.nuisance_rank,
            band.embedding_dimensions,
        ) = (16, 8, 8);
        (band.weight, band.fallback_weight) = (weight, 1.0);
        band.training_snrs_db = vec![20.0, 5.0];
        band
    };
    recipe.bands = vec![small(0..80, 1.0), small(10..56, 0.0)];
    recipe.enrollment_snrs_db = vec![10.0];
    recipe.cohort_rank = 4;
    recipe
}

#[cfg(feature = "pretrained")]
pub(crate) fn pretrained_pair() -> Gallery {
    static PAIR: std::sync::LazyLock<Gallery> =
        std::sync::LazyLock::new(|| enrolled(Gallery::pretrained().unwrap()));
    PAIR.clone()
}

#[cfg(feature = "threads")]
pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

/// The folder of the real-speech corpus, for tests that are ignored by default.
pub(crate) fn real_corpus() -> PathBuf {
    let root = std::env::var_os("SONOID_CORPUS");
    root.expect("SONOID_CORPUS is not set").into()
}

/// The folder of speech, music and rooms of other kinds.
pub(crate) fn real_field() -> PathBuf {
    let root = std::env::var_os("SONOID_FIELD");
    root.expect("SONOID_FIELD is not set").into()
}
