//! From mel energies to a band's feature vectors.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use sonoid_simd::spectrum::{Basis, Strip};

use crate::error::{Result, check_count, check_energies, check_size};
use crate::features::{MAX_REACH, slope_weights};
use crate::matrix::{columns, from_rows, row_major};
use crate::{Compression, Dct, deltas, log_energy};

/// A run of columns in a feature vector, counted among the static features.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Columns {
    /// These static features.
    Static(Range<usize>),
    /// Their [`deltas`].
    Delta(Range<usize>),
    /// The deltas of their deltas.
    DeltaDelta(Range<usize>),
}

/// Settings of a [`Cepstra`] plan, in the order in which they apply.
#[derive(Clone, Debug, PartialEq)]
pub struct CepstraSettings {
    /// The band's mel filters.
    pub filters: Range<usize>,
    /// The curve between the filters and the DCT.
    pub compression: Compression,
    /// The cepstral coefficients that are the static features.
    pub coefficients: Range<usize>,
    /// With a floor, the band's [`log_energy`] goes before them as static feature 0.
    pub energy_floor: Option<f32>,
    /// The frames on each side over which deltas are taken, up to 100.
    pub delta_reach: usize,
    /// What a feature vector holds, from left to right.
    pub layout: Vec<Columns>,
}

/// The cepstra of a band of mel energies, with their deltas and delta-deltas.
///
/// ```
/// use ndarray::Array2;
/// use sonoid_dsp::{Cepstra, CepstraSettings, Columns, Compression};
///
/// let plan = Cepstra::new(CepstraSettings {
///     filters: 10..40,
///     compression: Compression::default(),
///     coefficients: 1..13,
///     energy_floor: None,
///     delta_reach: 2,
///     layout: vec![Columns::Static(0..12), Columns::Delta(0..8)],
/// })?;
/// let energies = Array2::ones((3, 80));
/// assert_eq!(plan.features(energies.view(), 1.0, &[true, false, true])?.dim(), (2, 20));
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cepstra {
    settings: CepstraSettings,
    basis: Basis,
    /// The layout, as the order of the derivative and its columns.
    runs: Vec<(usize, Range<usize>)>,
}

impl Cepstra {
    /// Checks the settings and builds the tables.
    ///
    /// # Errors
    ///
    /// As [`Dct::new`] and [`Compression::check`], or if the layout names a feature that does not
    /// exist, or has deltas and their reach is not from 1 to 100.
    pub fn new(settings: CepstraSettings) -> Result<Self> {
        settings.compression.check()?;
        let dct = Dct::new(0..settings.filters.len(), settings.coefficients.clone())?;
        let statics = dct.dimensions() + usize::from(settings.energy_floor.is_some());
        let mut runs = Vec::new();
        for columns in settings.layout.iter().cloned() {
            let (order, range) = match columns {
                Columns::Static(range) => (0, range),
                Columns::Delta(range) => (1, range),
                Columns::DeltaDelta(range) => (2, range),
            };
            if !range.is_empty() {
                check_count("the end of a run of features", range.end, 1..=statics)?;
                check_count(
                    "delta_reach",
                    settings.delta_reach,
                    order.min(1)..=MAX_REACH,
                )?;
                runs.push((order, range));
            }
        }
        Ok(Self {
            settings,
            basis: dct.packed(),
            runs,
        })
    }

    /// The length of a feature vector.
    pub fn dimensions(&self) -> usize {
        self.runs.iter().map(|(_, range)| range.len()).sum()
    }

    /// The features of the frames whose flag in `keep` is set, from all filters' `energies` times
    /// `gain`. Deltas are taken before frames are dropped, so that they never span a gap.
    ///
    /// # Errors
    ///
    /// If the filters end before the band does, there is not one flag for each frame, or the gain
    /// or an energy is negative or not finite.
    pub fn features(
        &self,
        energies: ArrayView2<'_, f32>,
        gain: f32,
        keep: &[bool],
    ) -> Result<Array2<f32>> {
        check_size("flags", keep.len(), energies.nrows())?;
        let (statics, reach) = (self.statics(energies, gain)?, self.settings.delta_reach);
        let has_second_order = self.runs.iter().any(|run| run.0 == 2);
        let slopes = has_second_order.then(|| deltas(statics.view(), reach));
        let slopes = slopes.transpose()?;
        let mut kept = Vec::from_iter(0..keep.len());
        kept.retain(|&frame| keep[frame]);
        let shape = (kept.len(), self.dimensions());
        let (mut out, mut first) = (vec![0.0; shape.0 * shape.1], 0);
        for (order, columns) in self.runs.iter().filter(|_| !kept.is_empty()) {
            let source = slopes.as_ref().filter(|_| *order == 2).unwrap_or(&statics);
            let strip = Strip {
                values: &row_major(source.view()),
                width: source.ncols(),
                columns: columns.clone(),
            };
            match order {
                0 => strip.copy(&kept, &mut out[first..], shape.1),
                _ => strip.differences(&slope_weights(reach), &kept, &mut out[first..], shape.1),
            }
            first += columns.len();
        }
        Ok(from_rows(shape, out))
    }

    /// Its rows may end in padding.
    fn statics(&self, energies: ArrayView2<'_, f32>, gain: f32) -> Result<Array2<f32>> {
        let CepstraSettings {
            filters,
            compression,
            energy_floor,
            ..
        } = &self.settings;
        check_count("the end of the band", filters.end, 1..=energies.ncols())?;
        let band = Strip {
            values: &row_major(energies),
            width: energies.ncols(),
            columns: filters.clone(),
        };
        let limit = compression.limit(gain)?;
        let Some(cepstra) = band.cepstra(limit, compression.curve(gain), &self.basis) else {
            return Err(check_energies(band.values, limit).expect_err("one is out of range"));
        };
        let cepstra = from_rows((energies.nrows(), self.basis.width()), cepstra);
        let scaled = || columns(energies, filters.clone()) * gain;
        let energy = energy_floor.map(|floor| log_energy(scaled().view(), floor));
        Ok(match energy.transpose()? {
            Some(energy) => concatenate![Axis(1), energy.insert_axis(Axis(1)), cepstra],
            None => cepstra,
        })
    }
}
