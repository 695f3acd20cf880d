//! What an LDA or a whitening of the features does to the error.

use std::path::Path;

use sonoid::ndarray::{Array2, Axis, concatenate};
use sonoid::papers::{
    Cepstral, CepstralSettings, FrontEnd, GmmUbm, GmmUbmRecipe, MultiSnr, MultiSnrRecipe, Rule,
    features,
};
use sonoid::{Corpus, Progress, Result, Scatter};

use crate::experiment::{NOISES, Trials, roster};
use crate::{header, row};

// The LAPACK that `Scatter` calls.
#[allow(unsafe_code)]
#[link(name = "openblas")]
unsafe extern "C" {}

pub(crate) fn table(corpus: &Path, enrolled: &Corpus) -> Result<()> {
    let background = Corpus::open(corpus.join("background"))?;
    let mut conditions = Vec::new();
    for test in ["test-same", "test-cross"] {
        let clean = Trials::open(&corpus.join(test), enrolled)?;
        let noisy = clean.with_noise(corpus, &NOISES, 10.0)?;
        conditions.extend([clean, noisy]);
    }
    let measure = |label: String, front_end: &Cepstral, roster| -> Result<()> {
        let errors = |trials: &Trials| Ok(trials.errors(front_end, &[(&roster, &[Rule::Sum])])?[0]);
        row(
            &label,
            &conditions.iter().map(errors).collect::<Result<Vec<_>>>()?,
        );
        Ok(())
    };

    header("Recipe | Transform | Same, clean | 10 dB | Cross, clean | 10 dB");
    let recipe = MultiSnrRecipe::multi_snr_subband();
    for (name, front_end) in variants(&recipe.front_end, &background)? {
        let model = MultiSnr::new(&recipe.with_front_end(front_end))?;
        let label = format!("multi-snr-subband | {name}");
        measure(label, model.front_end(), roster(&model, enrolled)?)?;
    }
    let recipe = GmmUbmRecipe::default();
    for (name, front_end) in variants(&recipe.front_end, &background)? {
        let model = GmmUbm::train(
            &recipe.with_front_end(front_end),
            &background,
            Progress::SILENT,
        )?;
        measure(
            format!("gmm-ubm | {name}"),
            model.front_end(),
            roster(&model, enrolled)?,
        )?;
    }
    Ok(())
}

/// The front end as it is, and with each transform fitted to the background speakers.
fn variants(
    plain: &CepstralSettings,
    background: &Corpus,
) -> Result<Vec<(&'static str, CepstralSettings)>> {
    let front_end = Cepstral::new(plain)?;
    let sizes = front_end.dimensions();
    let mut scatters = sizes
        .iter()
        .map(|&size| Scatter::new(size))
        .collect::<Result<Vec<_>>>()?;
    for (_, recordings) in background.speakers() {
        let found = recordings.iter().map(|audio| features(&front_end, audio));
        let found = found.collect::<Result<Vec<_>>>()?;
        for (band, scatter) in scatters.iter_mut().enumerate() {
            let parts: Vec<_> = found.iter().map(|bands| bands[band].view()).collect();
            let joined: Array2<f32> =
                concatenate(Axis(0), &parts).expect("one front end made them");
            scatter.add_class(joined.view())?;
        }
    }

    let fitted = |fit: fn(&Scatter, usize) -> Result<_>| -> Result<_> {
        let mut settings = plain.clone();
        for ((band, scatter), &size) in settings.bands.iter_mut().zip(&scatters).zip(&sizes) {
            band.transform = Some(fit(scatter, size)?);
        }
        Ok(settings)
    };
    let mut all = vec![
        ("none", plain.clone()),
        ("whitening", fitted(Scatter::whitening)?),
    ];
    // Subtracting the mean makes every speaker's mean zero, which leaves LDA nothing to go by.
    if !plain.subtract_mean {
        all.push(("LDA", fitted(Scatter::lda)?));
        all.push((
            "LDA, 70% of the dimensions",
            fitted(|scatter, size| scatter.lda(size * 7 / 10))?,
        ));
    }
    Ok(all)
}
