//! Fitting a calibration to tables of scores, and trying it on those that were left out.

use serde::Serialize;
use sonoid_core::parallel;
use sonoid_scoring::calibration::{Calibration, Search, Searches, Trial};

use super::table::Table;
use crate::{IdentifyOptions, Progress, Result, gallery::threshold::OperatingPoint};

/// So many voices move a calibration halfway to their own fit. It takes about as many to show a
/// rate of strangers of a few percent, since one voice's clips err together.
const HALFWAY_VOICES: f64 = 60.0;
/// A share named that falls by less than this has not really fallen.
const NAMED_SLACK: f64 = 0.01;

/// Decisions at the default false-accept rate on each corpus in turn, as it was recorded, by a
/// calibration that was fitted without the clips at hand. Galleries have from 1 to 30 speakers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOutRates {
    /// The share of clips with their speaker ranked first that got the name, as a mean over corpora.
    pub named: f64,
    /// The share of strangers' clips that got a name, as a mean over corpora.
    pub strangers_named: f64,
    /// That share in the corpus where it is highest.
    pub most_strangers_named: f64,
}

impl HeldOutRates {
    /// Too many strangers are the worse fault, so lowering their rate may cost names.
    pub(super) fn is_worse_than(&self, before: &Self) -> bool {
        let nominal = IdentifyOptions::DEFAULT_FALSE_ACCEPT;
        if before.most_strangers_named > nominal
            && self.most_strangers_named < before.most_strangers_named
        {
            return false;
        }
        self.most_strangers_named > before.most_strangers_named.max(nominal)
            || self.named < before.named - NAMED_SLACK
    }
}

/// All that some voices of one corpus give to fit on.
pub(super) struct Material {
    /// For the likelihood ratios, which leave shared settings to the allowance.
    pub(super) trials: Vec<Trial>,
    /// The first are those of the gallery's own voiceprints and the clips as they are.
    settings: Vec<Searches>,
    voices: usize,
}

impl Material {
    pub(super) fn new(tables: &[Table]) -> Self {
        let unshared = tables.iter().filter(|it| !it.is_shared);
        Self {
            trials: unshared.flat_map(Table::trials).collect(),
            settings: tables.iter().map(Table::searches).collect(),
            voices: tables[0].voices(),
        }
    }

    /// The targets and the strangers that get a name, among the clips as they are.
    fn named(&self, calibration: &Calibration) -> [Vec<bool>; 2] {
        let point = OperatingPoint {
            calibration: calibration.clone(),
            false_accept: IdentifyOptions::DEFAULT_FALSE_ACCEPT,
        };
        let named = |searches: &[Search]| searches.iter().map(|it| point.accepts(it)).collect();
        let recorded = &self.settings[0];
        [named(&recorded.targets), named(&recorded.strangers)]
    }
}

/// Fits afresh, or from the `earlier` calibration on.
pub(super) fn fit<'a>(
    earlier: Option<&Calibration>,
    materials: impl Iterator<Item = &'a Material> + Clone,
) -> Result<Calibration> {
    let trials = Vec::from_iter(materials.clone().flat_map(|it| &it.trials).copied());
    let voices = materials.clone().map(|it| it.voices).sum::<usize>() as f64;
    let settings = materials.flat_map(|material| &material.settings);
    if let Some(earlier) = earlier {
        return Ok(earlier.adapt(&trials, settings, voices / (voices + HALFWAY_VOICES))?);
    }
    let mut calibration = Calibration::fit(&trials)?;
    calibration.fit_allowance(settings)?;
    Ok(calibration)
}

/// Leaves out each corpus in turn, if there are several.
pub(super) fn leave_out_corpora(
    materials: &[Material],
    progress: Progress<'_>,
) -> Result<Option<HeldOutRates>> {
    if materials.len() < 2 {
        return Ok(None);
    }
    let stage = progress.stage("leaving out each corpus", materials.len())?;
    let named = parallel::try_map(materials, |left_out| {
        let others = materials.iter().filter(|it| !std::ptr::eq(*it, left_out));
        let named = left_out.named(&fit(None, others)?);
        stage.advance()?;
        Ok(named)
    })?;
    Ok(Some(rates(named)))
}

/// The rates of the `earlier` calibration, and of its adaptation to half of each corpus's voices
/// on the other half.
pub(super) fn leave_out_voices(
    earlier: &Calibration,
    corpora: &[Vec<Table>],
) -> Result<[HeldOutRates; 2]> {
    let halves = [0, 1].map(|half| {
        let material = |tables: &Vec<Table>| {
            Material::new(&Vec::from_iter(tables.iter().map(|it| it.half(half))))
        };
        Vec::from_iter(corpora.iter().map(material))
    });
    let adapted = parallel::try_map(&halves, |half| fit(Some(earlier), half.iter()))?;
    let rates_by = |[of_first, of_second]: [&Calibration; 2]| {
        let corpora = halves[0].iter().zip(&halves[1]).map(|(first, second)| {
            let ([a, b], [c, d]) = (first.named(of_first), second.named(of_second));
            [[a, c].concat(), [b, d].concat()]
        });
        rates(corpora.collect())
    };
    Ok([[earlier; 2], [&adapted[1], &adapted[0]]].map(rates_by))
}

/// From what each corpus [named](Material::named).
fn rates(corpora: Vec<[Vec<bool>; 2]>) -> HeldOutRates {
    let shares = |class: usize| {
        let share = move |named: &[Vec<bool>; 2]| {
            let count = named[class].iter().filter(|&&is_named| is_named).count();
            count as f64 / named[class].len().max(1) as f64
        };
        corpora.iter().map(share)
    };
    let mean = |class| shares(class).sum::<f64>() / corpora.len() as f64;
    HeldOutRates {
        named: mean(0),
        strangers_named: mean(1),
        most_strangers_named: shares(1).fold(0.0, f64::max),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_is_worse_if_it_lets_strangers_in_or_loses_names_for_nothing() {
        let rates = |named, strangers| HeldOutRates {
            named,
            strangers_named: strangers,
            most_strangers_named: strangers,
        };
        let (safe, lax) = (rates(0.9, 0.005), rates(0.99, 0.2));
        assert!(rates(0.95, 0.02).is_worse_than(&safe));
        assert!(rates(0.8, 0.0).is_worse_than(&safe));
        assert!(!rates(0.95, 0.009).is_worse_than(&safe));
        assert!(!rates(0.6, 0.03).is_worse_than(&lax));
        assert!(rates(1.0, 0.21).is_worse_than(&lax));
    }
}
