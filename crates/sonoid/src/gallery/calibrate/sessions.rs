//! The ways in which one corpus is enrolled and tested for a calibration.

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_core::{Reservoir, SampleReader, Simulator, check_count, parallel};
use sonoid_dsp::augment;

use super::{
    MIN_ENROLLED_CLIPS,
    audit::Voice,
    table::{Row, Table},
};
use crate::{
    Audio, Error, Gallery, Progress, Recognizer, Result,
    gallery::{acoustics::Acoustics, scorer::Scorer, threshold::RawScore},
};

const CLIP_SECONDS: usize = 6;
const MAX_CLIPS: usize = 24;
/// The voices that are enrolled afresh in each session that does so.
const STAND_INS: usize = 40;
/// A corpus counts by its voices, but by no more than this, so that none outweighs the others. A
/// voice with less audio than `VOICE_SECONDS` counts for less.
const AMPLE_VOICES: f32 = 20.0;
const VOICE_SECONDS: f32 = 12.0;
const SHARED_SETTINGS: u64 = 8;

/// How everybody is enrolled and tested.
#[derive(Clone, Copy, PartialEq)]
enum Session {
    /// The gallery's voiceprints, and the clips as they are.
    Recorded,
    /// The same, with each clip in a setting of its own.
    Mismatched,
    /// The same, with only noise added, so that strangers keep the enrolments' microphone.
    Noisier,
    /// The same, with only a telephone line added.
    Called,
    /// Voiceprints of a few seconds, and the other clips as they are.
    Brief,
    /// Voiceprints and clips that all have this one setting.
    Shared(u64),
}

impl Session {
    fn has_stand_ins(self) -> bool {
        matches!(self, Self::Brief | Self::Shared(_))
    }

    /// What a voice counts for. Real settings count most.
    fn weight(self) -> f32 {
        if self == Self::Recorded { 4.0 } else { 1.0 }
    }
}

/// `None` if there was too little speech.
type StandIn<R> = Option<(<R as Recognizer>::Voiceprint, Acoustics)>;

/// A corpus with the voiceprints of each session.
pub(super) struct Sessions<'a, R: Recognizer> {
    gallery: &'a Gallery<R>,
    voices: Vec<Voice<'a>>,
    simulator: Simulator,
    sessions: Vec<Session>,
    /// The length of all clips.
    seconds: f32,
    /// For each voice and session.
    stand_ins: Vec<Vec<StandIn<R>>>,
}

impl<R: Recognizer> Gallery<R> {
    /// Reads the voices of the corpus with the number `index`, and enrols its stand-ins.
    pub(super) fn sessions<'a>(
        &'a self,
        voices: Vec<Voice<'a>>,
        index: usize,
        simulator: Simulator,
        progress: Progress<'_>,
    ) -> Result<Sessions<'a, R>> {
        let shared =
            (0..SHARED_SETTINGS).map(|it| Session::Shared(index as u64 * SHARED_SETTINGS + it));
        let sample_rate = self.recognizer.segmenter().sample_rate();
        let mut sessions = Sessions {
            gallery: self,
            voices,
            simulator,
            sessions: vec![
                Session::Recorded,
                Session::Mismatched,
                Session::Brief,
                Session::Noisier,
                Session::Called,
            ],
            seconds: 0.0,
            stand_ins: Vec::new(),
        };
        sessions.sessions.extend(shared);

        let stage = progress.stage("reading clips", sessions.voices())?;
        let step = sessions.voices().div_ceil(STAND_INS);
        let surveys = parallel::try_map(&Vec::from_iter(0..sessions.voices()), |&voice| {
            let Voice { name, recordings } = &sessions.voices[voice];
            let clips = sessions.clips(recordings)?;
            let enrolled = if voice % step == 0 {
                split(&clips).0
            } else {
                &[]
            };
            let stand_ins = sessions.stand_ins(&enrolled.concat(), voice)?;
            stage.advance()?;
            let seconds = clips.iter().map(Vec::len).sum::<usize>() as f32 / sample_rate as f32;
            let is_enrolled = self.speaker(name).is_some() || stand_ins[0].is_some();
            Ok((usize::from(is_enrolled) * clips.len(), seconds, stand_ins))
        })?;
        let clips = surveys.iter().map(|(clips, ..)| clips).sum();
        let what = match sessions.is_alone() {
            true => "clips of speakers who have enough speech both to enrol and to test",
            false => "clips of enrolled speakers that are rightly named and were not enrolled",
        };
        check_count(what, clips, MIN_ENROLLED_CLIPS)?;
        sessions.seconds = surveys.iter().map(|(_, seconds, _)| seconds).sum();
        sessions.stand_ins = surveys.into_iter().map(|(.., own)| own).collect();
        Ok(sessions)
    }
}

impl<R: Recognizer> Sessions<'_, R> {
    pub(super) fn voices(&self) -> usize {
        self.voices.len()
    }

    pub(super) fn enrolled_voices(&self) -> usize {
        let names = self.voices.iter();
        names
            .filter_map(|voice| self.gallery.speaker(voice.name))
            .count()
    }

    /// A table for each session. The first is of the clips as they were recorded.
    pub(super) fn score(&self, progress: Progress<'_>) -> Result<Vec<Table>> {
        let mut rosters = Vec::new();
        for (index, session) in self.sessions.iter().enumerate() {
            let source = if session.has_stand_ins() { index } else { 0 };
            let voiceprint = |voice: usize| match self.is_alone() || session.has_stand_ins() {
                true => self.stand_ins[voice][source]
                    .as_ref()
                    .map(|(it, acoustics)| (it, *acoustics)),
                false => self
                    .gallery
                    .voiceprints
                    .find(self.voices[voice].name)
                    .map(|(_, member)| member.scored()),
            };
            let members = (0..self.voices()).filter_map(|voice| Some((voice, voiceprint(voice)?)));
            let (voices, voiceprints): (Vec<_>, Vec<_>) = members.unzip();
            rosters.push((voices, Scorer::new(&self.gallery.recognizer, voiceprints)?));
        }

        let stage = progress.stage("scoring clips", self.voices())?;
        let rows = parallel::try_map(&Vec::from_iter(0..self.voices()), |&voice| {
            let clips = self.clips(&self.voices[voice].recordings)?;
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(!(voice as u64));
            let mut rows = Vec::new();
            for (index, (&session, (voices, scorer))) in
                self.sessions.iter().zip(&rosters).enumerate()
            {
                let clips = if self.is_alone() || session.has_stand_ins() {
                    split(&clips).1
                } else {
                    &clips
                };
                for probe in self.probes(clips, rng) {
                    let probe = self.record(probe, session, rng)?;
                    let pieces = self.gallery.recognizer.segmenter().cut(&probe)?;
                    let mut others = scorer.score(pieces.into_iter().map(Ok))?.scores;
                    let own = voices
                        .binary_search(&voice)
                        .ok()
                        .filter(|_| !others.is_empty());
                    let target: Option<RawScore> = own.map(|own| others.remove(own));
                    rows.push((
                        index,
                        Row {
                            voice,
                            target,
                            others,
                        },
                    ));
                }
            }
            stage.advance()?;
            Ok(rows)
        })?;
        let voices = (self.voices() as f32)
            .min(self.seconds / VOICE_SECONDS)
            .min(AMPLE_VOICES);
        let table = |session: &Session| Table {
            rows: Vec::new(),
            weight: session.weight() * voices,
            is_shared: matches!(session, Session::Shared(_)),
        };
        let mut tables: Vec<_> = self.sessions.iter().map(table).collect();
        for (session, row) in rows.into_iter().flatten() {
            tables[session].rows.push(row);
        }
        Ok(tables)
    }

    /// With nobody enrolled, the first session's stand-ins serve as the gallery's voiceprints.
    fn is_alone(&self) -> bool {
        self.gallery.voiceprints.is_empty()
    }

    fn sample_rate(&self) -> u32 {
        self.gallery.recognizer.segmenter().sample_rate()
    }

    /// Clips from all along a voice's recordings.
    fn clips(&self, recordings: &[&Audio]) -> Result<Vec<Vec<f32>>> {
        let (mut clips, second) = (Reservoir::new(MAX_CLIPS), self.sample_rate() as usize);
        for audio in recordings {
            let mut reader = SampleReader::new(audio, self.sample_rate())?;
            while let clip = reader.read(CLIP_SECONDS * second)?
                && clip.len() >= second / 2
            {
                clips.offer(clip);
            }
        }
        Ok(clips.into_vec())
    }

    /// Each clip whole, and for every other one an excerpt of 0.5 to 30 s from there on.
    fn probes(&self, clips: &[Vec<f32>], rng: &mut impl Rng) -> Vec<Vec<f32>> {
        let excerpts = (0..clips.len()).step_by(2).map(|first| {
            let seconds = 0.5 * 60.0_f32.powf(rng.random());
            let length = (seconds * self.sample_rate() as f32) as usize;
            let start = rng.random_range(0..=clips[first].len().saturating_sub(length));
            let samples = clips[first..].iter().chain(&clips[..first]).flatten();
            samples.skip(start).take(length).copied().collect()
        });
        excerpts.chain(clips.iter().cloned()).collect()
    }

    fn stand_ins(&self, samples: &[f32], voice: usize) -> Result<Vec<StandIn<R>>> {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(voice as u64);
        let recognizer = &self.gallery.recognizer;
        let enroll = |&session: &Session| {
            let seconds = match session {
                Session::Recorded if self.is_alone() => 30.0,
                Session::Brief => rng.random_range(1.0..8.0),
                Session::Shared(_) => 30.0,
                _ => return Ok(None),
            };
            let length = samples
                .len()
                .min((seconds * self.sample_rate() as f32) as usize);
            let heard = self.record(samples[..length].to_vec(), session, rng)?;
            let pieces = recognizer.segmenter().cut(&heard)?;
            let mut acoustics = Acoustics::default();
            pieces.iter().for_each(|piece| acoustics.add(piece));
            match recognizer.enroll_pieces(None, &mut pieces.into_iter().map(Ok)) {
                Err(Error::TooLittleSpeech { .. } | Error::TooFew { .. }) => Ok(None),
                enrolled => Ok(Some((enrolled?, acoustics))),
            }
        };
        self.sessions.iter().map(enroll).collect()
    }

    fn record(&self, samples: Vec<f32>, session: Session, rng: &mut impl Rng) -> Result<Vec<f32>> {
        let (setting, snr_db) = match session {
            Session::Recorded | Session::Brief => return Ok(samples),
            Session::Mismatched => (rng.next_u64(), rng.random_range(-3.0..30.0)),
            Session::Noisier => {
                let noise = self.simulator.noise(samples.len(), rng)?;
                return Ok(augment::mix(
                    &samples,
                    &noise,
                    rng.random_range(-3.0..20.0),
                )?);
            }
            Session::Called => return Ok(augment::telephone(&samples, self.sample_rate())?),
            // From 10 to 45 dB in even steps.
            Session::Shared(setting) => (setting, 10.0 + 5.0 * (setting % SHARED_SETTINGS) as f32),
        };
        self.simulator.record(&samples, setting, snr_db, rng)
    }
}

/// The clips that go into a voice's stand-ins, and those that test them.
fn split(clips: &[Vec<f32>]) -> (&[Vec<f32>], &[Vec<f32>]) {
    clips.split_at(clips.len() * 3 / 5)
}
