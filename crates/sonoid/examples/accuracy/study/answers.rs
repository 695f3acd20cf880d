//! What a gallery makes of some clips, in percent.

use rand::{SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid::{
    Gallery, Identification, Result,
    ndarray::Array2,
    scoring::metrics::{DetCurve, identification_error},
};

use super::Clips;

/// Random galleries that a figure for fewer than all speakers is averaged over.
const DRAWS: usize = 100;

pub(crate) fn percent(outcomes: impl IntoIterator<Item = bool>) -> f64 {
    let count = |(hits, all), hit| (hits + u32::from(hit), all + 1);
    let (hits, all) = outcomes.into_iter().fold((0, 0), count);
    100.0 * f64::from(hits) / f64::from(all)
}

/// Takes scores, each with whether it is a target's.
pub(crate) fn equal_error_rate(trials: impl IntoIterator<Item = (bool, f32)>) -> Result<f64> {
    let mut classes = [Vec::new(), Vec::new()];
    for (is_target, score) in trials {
        classes[usize::from(is_target)].push(score);
    }
    Ok(100.0 * DetCurve::new(&classes[1], &classes[0])?.equal_error_rate())
}

pub(crate) struct Answers {
    clips: Vec<(String, Identification)>,
    names: Vec<String>,
}

impl Answers {
    pub(crate) fn new(gallery: &Gallery, clips: &Clips) -> Result<Self> {
        Ok(Self {
            clips: clips.map(|audio| gallery.identify(&audio))?,
            names: Vec::from_iter(gallery.speakers().map(|it| it.name().to_owned())),
        })
    }

    /// The answers about every other speaker, from the second on. No setting was chosen on them.
    pub(crate) fn of_second_half(&self) -> Self {
        let half: Vec<_> = self.names.iter().skip(1).step_by(2).collect();
        let clips = self.clips.iter().filter(|(name, _)| half.contains(&name));
        Self {
            clips: clips.cloned().collect(),
            names: self.names.clone(),
        }
    }

    /// The share of answers that `counts`, over random galleries of `size` speakers and the clips
    /// of those who are in them, or of those who are not.
    fn share(
        &self,
        size: usize,
        of_enrolled: bool,
        counts: impl Fn(&str, &Identification) -> bool,
    ) -> f64 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        let mut outcomes = Vec::new();
        for _ in 0..if size < self.names.len() { DRAWS } else { 1 } {
            let drawn: Vec<&str> = self.names.sample(rng, size).map(String::as_str).collect();
            for (speaker, result) in &self.clips {
                if drawn.contains(&speaker.as_str()) == of_enrolled {
                    outcomes.extend(result.among(&drawn).map(|result| counts(speaker, &result)));
                }
            }
        }
        percent(outcomes)
    }

    /// With everybody enrolled.
    pub(crate) fn error(&self) -> f64 {
        let mut scores = Array2::from_elem((self.clips.len(), self.names.len()), f32::NEG_INFINITY);
        let column = |name: &str| self.names.partition_point(|it| it.as_str() < name);
        for (mut row, (_, result)) in scores.outer_iter_mut().zip(&self.clips) {
            result
                .ranking()
                .iter()
                .for_each(|who| row[column(who.speaker())] = who.score());
        }
        let truth = Vec::from_iter(self.clips.iter().map(|(name, _)| column(name)));
        let error = identification_error(scores.view(), &truth);
        100.0 * error.expect("every clip is of somebody enrolled").fraction
    }

    pub(crate) fn named(&self, size: usize) -> f64 {
        self.share(size, true, |speaker, result| {
            result.decision().speaker() == Some(speaker)
        })
    }

    pub(crate) fn strangers_named(&self, size: usize) -> f64 {
        self.share(size, false, |_, result| {
            result.decision().speaker().is_some()
        })
    }

    pub(crate) fn equal_error_rate(&self) -> Result<f64> {
        equal_error_rate(self.clips.iter().flat_map(|(speaker, result)| {
            let ranking = result.ranking().iter();
            ranking.map(move |who| (who.speaker() == speaker, who.score()))
        }))
    }

    pub(crate) fn decisions(&self) -> Decisions {
        let sizes = [1, 5, self.names.len() / 2];
        Decisions {
            error: self.error(),
            named: sizes.map(|size| self.named(size)),
            strangers: sizes.map(|size| self.strangers_named(size)),
        }
    }
}

/// The error with everybody enrolled, and the names given in galleries of 1, of 5 and of half.
#[derive(Debug)]
pub(crate) struct Decisions {
    pub(crate) error: f64,
    pub(crate) named: [f64; 3],
    pub(crate) strangers: [f64; 3],
}
