//! A recogniser whose every answer can be worked by hand: it knows a speaker by a faint tone.
//!
//! The tones lie above a carrier of low-passed speech, which is there for the voice detector.

use std::{f32::consts::TAU, sync::LazyLock};

use sonoid::{
    Audio, Comparison, Gallery, Piece, Pieces, Recognizer, Result, Segmenter, dsp::resample,
};

use crate::common::{RATE, SECOND, samples};

/// Multiples of 100 Hz, whose phase runs on where frames of 10 ms are dropped.
pub(crate) const ADA: f32 = 5_000.0;
pub(crate) const BO: f32 = 5_500.0;
pub(crate) const CY: f32 = 6_000.0;
const TONES: [f32; 3] = [ADA, BO, CY];
/// The amplitude that scores 1. A tone of it lies 20 dB below the carrier.
const UNIT: f32 = 0.01;

static CARRIER: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let narrow = resample(&samples("test/john")[SECOND..2 * SECOND], RATE, 8_000).unwrap();
    let power = narrow.iter().map(|x| x * x).sum::<f32>() / narrow.len() as f32;
    let gain = 10.0 * UNIT / (2.0 * power).sqrt();
    narrow.iter().map(|x| x * gain).collect()
});

/// A voiceprint is the index of the strongest tone, and a score is that tone's amplitude.
pub(crate) struct Tones(Segmenter);

/// Each tone's amplitude in the last piece.
type Amplitudes = [f32; 3];

fn phase(hz: f32, n: usize, sample_rate: u32) -> f32 {
    TAU * (hz as usize * n % sample_rate as usize) as f32 / sample_rate as f32
}

fn amplitudes(piece: &Piece) -> Amplitudes {
    const PERIOD: usize = RATE as usize / 100;
    let mut folded = [0.0; PERIOD];
    for (n, sample) in piece.samples().iter().enumerate() {
        folded[n % PERIOD] += sample;
    }
    TONES.map(|hz| {
        let (mut re, mut im) = (0.0, 0.0_f32);
        for (n, sum) in folded.iter().enumerate() {
            re += sum * phase(hz, n, RATE).cos();
            im += sum * phase(hz, n, RATE).sin();
        }
        2.0 * im.hypot(re) / piece.samples().len() as f32 / UNIT
    })
}

impl Recognizer for Tones {
    type Voiceprint = usize;
    type Roster = Vec<usize>;
    type Probe = Amplitudes;

    fn segmenter(&self) -> &Segmenter {
        &self.0
    }

    fn has_background(&self) -> bool {
        false
    }

    fn enroll_pieces(&self, _: Option<&usize>, pieces: Pieces<'_>) -> Result<usize> {
        let found = amplitudes(&pieces.last().unwrap()?);
        Ok((0..3)
            .max_by(|&a, &b| found[a].total_cmp(&found[b]))
            .unwrap())
    }

    fn speech_seconds(&self, _: &usize) -> f32 {
        30.0
    }

    fn roster(&self, voiceprints: &[&usize]) -> Result<Vec<usize>> {
        Ok(voiceprints.iter().map(|&&tone| tone).collect())
    }

    fn add_piece(&self, probe: &mut Amplitudes, piece: &Piece) -> Result<()> {
        *probe = amplitudes(piece);
        Ok(())
    }

    fn compare(&self, probe: &Amplitudes, roster: &Vec<usize>) -> Result<Vec<Comparison>> {
        let compare = |&tone: &usize| Comparison {
            score: probe[tone],
            bandwidth: 1.0,
        };
        Ok(roster.iter().map(compare).collect())
    }

    fn embed(&self, pieces: Pieces<'_>) -> Result<Option<Vec<f32>>> {
        Ok(pieces.last().transpose()?.map(|piece| {
            let found = amplitudes(&piece);
            let length = found.iter().map(|x| x * x).sum::<f32>().sqrt();
            found.map(|x| x / length).into()
        }))
    }
}

/// A second of tones alone, each as its frequency and its score.
pub(crate) fn chord(parts: &[(f32, f32)], sample_rate: u32) -> Vec<f32> {
    let sample = |n| {
        let part = |&(hz, level): &(f32, f32)| UNIT * level * phase(hz, n, sample_rate).sin();
        parts.iter().map(part).sum()
    };
    (0..sample_rate as usize).map(sample).collect()
}

/// The same over the carrier.
pub(crate) fn voice(parts: &[(f32, f32)], sample_rate: u32) -> Audio {
    let carrier = resample(&CARRIER, 8_000, sample_rate).unwrap();
    let tones = chord(parts, sample_rate);
    let sum: Vec<_> = carrier.iter().zip(tones).map(|(a, b)| a + b).collect();
    Audio::new(sum, sample_rate).unwrap()
}

pub(crate) fn clip(parts: &[(f32, f32)]) -> Audio {
    voice(parts, RATE)
}

pub(crate) fn gallery_of<S: AsRef<str>>(
    speakers: impl IntoIterator<Item = (S, f32)>,
) -> Gallery<Tones> {
    let mut gallery = Gallery::new(Tones(Segmenter::new(RATE, 3.0).unwrap()));
    let clips = TONES.map(|hz| clip(&[(hz, 1.0)]));
    for (name, hz) in speakers {
        let tone = TONES.iter().position(|&tone| tone == hz).unwrap();
        gallery.enroll(name.as_ref(), &clips[tone]).unwrap();
    }
    gallery
}
