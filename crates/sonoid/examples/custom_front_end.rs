//! A paper's recogniser on features of your own. Run it from the repository's root:
//!
//! ```text
//! cargo run -p sonoid --example custom_front_end
//! ```

#![allow(clippy::print_stdout)]

use sonoid::dsp::{Compression, MelPlan, MelSettings};
use sonoid::ndarray::{Array2, s};
use sonoid::papers::{FrontEnd, MultiSnr, MultiSnrRecipe};
use sonoid::{Audio, Corpus, Gallery, Progress, Result};

/// The slope of the log mel spectrum at each filter, in place of cepstra. A gain cancels out.
struct SpectralSlopes(MelPlan);

impl FrontEnd for SpectralSlopes {
    fn sample_rate(&self) -> u32 {
        self.0.settings().sample_rate
    }

    fn dimensions(&self) -> Vec<usize> {
        vec![self.0.filters() - 2]
    }

    fn features(&self, stretch: &[f32]) -> Result<Vec<Array2<f32>>> {
        let mut spectrum = self.0.energies(stretch)?;
        Compression::default().apply(spectrum.view_mut(), 1.0)?;
        Ok(vec![
            &spectrum.slice(s![.., 2..]) - &spectrum.slice(s![.., ..-2]),
        ])
    }
}

fn main() -> Result<()> {
    let mel = MelPlan::new(MelSettings {
        filters: 26,
        ..MelSettings::default()
    })?;
    let recipe = MultiSnrRecipe::multi_snr_fullband().with_front_end(SpectralSlopes(mel));
    let mut gallery = Gallery::new(MultiSnr::custom(recipe)?);
    gallery.enroll_all(&Corpus::open("samples/enroll")?, Progress::SILENT)?;

    for clip in ["linda", "john"] {
        let result = gallery.identify(&Audio::open(format!("samples/test/{clip}.flac"))?)?;
        println!("{clip}.flac: {}", result.decision());
    }
    Ok(())
}
