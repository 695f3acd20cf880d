use std::{collections::BTreeMap, iter::Sum, ops::Range};

use serde::Serialize;

use crate::error::{Error, check_range, state_size};

/// What is left out of a [`DiarizationError`]. By default, nothing is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DerOptions {
    /// The time on each side of every start and end in the reference, as in NIST's `md-eval`.
    /// pyannote.metrics counts both sides together, so its collar is twice this.
    pub collar_seconds: f64,
    /// Whether to leave out the time in which the reference has several speakers.
    pub skips_overlap: bool,
}

/// The parts of the diarisation error rate (DER), in seconds. Those of several recordings add up,
/// by [`Iterator::sum`].
///
/// ```
/// use sonoid_scoring::metrics::{DerOptions, DiarizationError};
///
/// let reference = [(0.0..6.0, "Ada"), (6.0..10.0, "Bo")];
/// let found = [(1.0..7.0, 1), (7.0..11.0, 2)];
/// let error = DiarizationError::new(reference, found, DerOptions::default())?;
/// assert_eq!((error.missed, error.false_alarm, error.confused), (1.0, 1.0, 1.0));
/// assert_eq!(error.rate(), 0.3);
/// # Ok::<(), sonoid_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DiarizationError {
    /// The speech in the reference. Time in which two speak counts twice.
    pub speech: f64,
    /// Speech for which no label was found.
    pub missed: f64,
    /// Labels that were found for no speech.
    pub false_alarm: f64,
    /// Speech with another speaker's label, when labels are paired with speakers as well as can be.
    pub confused: f64,
}

impl DiarizationError {
    /// Compares turns, which are seconds with a label. They may come in any order, and may overlap.
    ///
    /// # Errors
    ///
    /// If a time is not finite, a turn ends before it starts, the collar is negative, or there are
    /// over 2²⁷ pairs of labels.
    pub fn new<A: Ord, B: Ord>(
        reference: impl IntoIterator<Item = (Range<f64>, A)>,
        found: impl IntoIterator<Item = (Range<f64>, B)>,
        options: DerOptions,
    ) -> Result<Self, Error> {
        let collar = options.collar_seconds;
        let is_valid = (0.0..f64::INFINITY).contains(&collar);
        check_range(is_valid, "the collar", collar, "finite, and 0 or more")?;
        let mut edges = Vec::new();
        let speakers = add_turns(&mut edges, reference, Track::Reference)?;
        for index in 0..edges.len() {
            let (time, ..) = edges[index];
            add_span(&mut edges, time - collar..time + collar, Track::Collar, 0);
        }
        let labels = add_turns(&mut edges, found, Track::Found)?;
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut together = vec![0.0; state_size("the pairs of labels", speakers, labels)?];
        let (mut error, mut before) = (Self::default(), 0.0);
        // For each track, how many spans of each label are open.
        let mut open = [const { BTreeMap::<usize, isize>::new() }; 3];
        for (time, track, label, change) in edges {
            let [speaking, labelled, collars] = &open;
            if collars.is_empty() && !(options.skips_overlap && speaking.len() > 1) {
                let seconds = time - before;
                let (wanted, given) = (speaking.len() as f64, labelled.len() as f64);
                error.speech += seconds * wanted;
                error.missed += seconds * (wanted - given).max(0.0);
                error.false_alarm += seconds * (given - wanted).max(0.0);
                for speaker in speaking.keys() {
                    for label in labelled.keys() {
                        together[speaker * labels + label] += seconds;
                    }
                }
            }
            let spans = &mut open[track as usize];
            *spans.entry(label).or_default() += change;
            spans.retain(|_, count| *count != 0);
            before = time;
        }

        let pairing = lsap::solve(speakers, labels, &together, true);
        let (rows, columns) = pairing.map_err(|_| Error::NotFinite)?;
        let pairs = rows.iter().zip(columns);
        let right: f64 = pairs.map(|(row, it)| together[row * labels + it]).sum();
        error.confused = (error.speech - error.missed - right).max(0.0);
        Ok(error)
    }

    /// The three errors together, as a share of the speech. It can exceed 1. Without speech it is 1
    /// if any was found, and otherwise 0.
    pub fn rate(&self) -> f64 {
        let wrong = self.missed + self.false_alarm + self.confused;
        match self.speech > 0.0 {
            true => wrong / self.speech,
            false => f64::from(wrong > 0.0),
        }
    }
}

impl Sum for DiarizationError {
    fn sum<I: Iterator<Item = Self>>(errors: I) -> Self {
        errors.fold(Self::default(), |a, b| Self {
            speech: a.speech + b.speech,
            missed: a.missed + b.missed,
            false_alarm: a.false_alarm + b.false_alarm,
            confused: a.confused + b.confused,
        })
    }
}

#[derive(Clone, Copy)]
enum Track {
    Reference,
    Found,
    Collar,
}

/// A time at which a label's span opens (1) or closes (−1).
type Edge = (f64, Track, usize, isize);

/// Numbers the turns' labels, and returns how many there are.
fn add_turns<L: Ord>(
    edges: &mut Vec<Edge>,
    turns: impl IntoIterator<Item = (Range<f64>, L)>,
    track: Track,
) -> Result<usize, Error> {
    let mut numbers = BTreeMap::new();
    for (seconds, label) in turns {
        let length = seconds.end - seconds.start;
        let is_valid = (0.0..f64::INFINITY).contains(&length);
        check_range(is_valid, "a turn's length", length, "finite, and 0 or more")?;
        let next = numbers.len();
        add_span(edges, seconds, track, *numbers.entry(label).or_insert(next));
    }
    Ok(numbers.len())
}

fn add_span(edges: &mut Vec<Edge>, seconds: Range<f64>, track: Track, label: usize) {
    if !seconds.is_empty() {
        edges.push((seconds.start, track, label, 1));
        edges.push((seconds.end, track, label, -1));
    }
}
