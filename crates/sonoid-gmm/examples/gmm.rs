//! A Gaussian mixture alone, with no other part of Sonoid. Run it from the repository's root:
//!
//! ```text
//! cargo run --example gmm
//! ```

#![allow(clippy::print_stdout)]

use ndarray::{Array2, array};
use sonoid_gmm::Training;

fn main() -> Result<(), sonoid_gmm::Error> {
    // Points in two squares, a quarter of them around (10, 10) and the rest around (0, 0).
    let points = Array2::from_shape_fn((4000, 2), |(row, column)| {
        let centre = if row % 4 == 0 { 10.0 } else { 0.0 };
        centre + (row as f32 * [0.618, 0.414][column]).fract() - 0.5
    });

    let (gmm, report) = Training {
        components: 2,
        ..Training::default()
    }
    .train(&points)?;
    println!(
        "{report:?}\nweights {:.2}\nmeans\n{:.2}",
        gmm.weights(),
        gmm.means()
    );
    println!(
        "posteriors of (9, 9): {:.2}",
        gmm.posteriors(array![[9.0, 9.0]].view())?
    );
    Ok(())
}
