//! A paper's recipe with changed settings. Run it from the repository's root:
//!
//! ```text
//! cargo run -p sonoid --example paper_recipe
//! ```

#![allow(clippy::print_stdout)]

use sonoid::papers::{CepstralBand, MultiSnr, MultiSnrRecipe, Rule};
use sonoid::{Audio, Corpus, Gallery, Progress};

fn main() -> sonoid::Result<()> {
    // Two bands in place of four, three noise levels in place of six, and block-wise selection.
    let mut recipe = MultiSnrRecipe::multi_snr_subband();
    recipe.front_end.bands = vec![
        CepstralBand::new(0..28, 1..17),
        CepstralBand::new(28..56, 1..17),
    ];
    recipe.snrs_db = vec![None, Some(20.0), Some(5.0)];
    recipe.training.components = 32;
    recipe.rule = Rule::Blocks { frames: 20 };

    let mut gallery = Gallery::new(MultiSnr::new(&recipe)?);
    gallery.enroll_all(&Corpus::open("samples/enroll")?, Progress::SILENT)?;

    // With no background model, even the stranger gets the nearest name.
    for clip in ["linda", "john", "stranger"] {
        let result = gallery.identify(&Audio::open(format!("samples/test/{clip}.flac"))?)?;
        println!("{clip}.flac: {}", result.decision());
    }
    Ok(())
}
