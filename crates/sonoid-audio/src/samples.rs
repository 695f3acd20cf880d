use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::downmix::Downmix;
use crate::source::{Chunk, Source, Tracks, check_nonzero};
use crate::{Cause, Limits, Result, Warning};

/// The part of a recording that is wanted, and what it may cost.
#[derive(Clone, Debug)]
pub(crate) struct Selection {
    pub(crate) track: Option<usize>,
    pub(crate) channel: Option<usize>,
    pub(crate) seconds: Range<f64>,
    /// The ranges after that one, in order and apart.
    pub(crate) later: VecDeque<Range<f64>>,
    pub(crate) limits: Limits,
}

/// One pass over a recording, as mono pieces. Made by [`Audio::samples`](crate::Audio::samples).
///
/// Its memory does not depend on the length of the recording.
pub struct Samples {
    name: Arc<str>,
    selection: Selection,
    /// `None` once it has ended or failed, which closes its file.
    source: Option<Box<dyn Source>>,
    sample_rate: u32,
    wanted: Range<u64>,
    /// The frames in the ranges before that one.
    earlier_frames: u64,
    chunk: Chunk,
    /// The frames of `chunk` that have been dealt with.
    used: usize,
    /// The place in the recording of the first frame that has not.
    position: u64,
    /// The piece being gathered, channel by channel.
    channels: Vec<Vec<f32>>,
    downmix: Downmix,
    declared_frames: u64,
    tracks: Tracks,
    /// The wanted frames so far that are silence in place of audio.
    gap_frames: u64,
    /// From the first damage to the last.
    damage: Option<Range<u64>>,
    /// Where the recording's warnings are left at the end of the pass.
    warnings: Arc<Mutex<Vec<Warning>>>,
}

impl Samples {
    /// The most samples that a piece holds.
    pub const MAX_PIECE: usize = 4096;

    pub(crate) fn new(
        name: Arc<str>,
        source: Box<dyn Source>,
        selection: Selection,
        warnings: Arc<Mutex<Vec<Warning>>>,
    ) -> Result<Self, Cause> {
        let tracks = source.tracks();
        if let Some(track) = selection.track.filter(|&track| track != tracks.number) {
            let tracks = tracks.count;
            return Err(Cause::NoSuchTrack { track, tracks });
        }
        let mut samples = Self {
            name,
            selection,
            declared_frames: source.declared_frames().unwrap_or(0),
            source: Some(source),
            sample_rate: 0,
            wanted: 0..0,
            earlier_frames: 0,
            chunk: Chunk::default(),
            used: 0,
            position: 0,
            channels: Vec::new(),
            downmix: Downmix::default(),
            tracks,
            gap_frames: 0,
            damage: None,
            warnings,
        };
        samples.start()?;
        Ok(samples)
    }

    /// Reads the first chunk, since only decoded audio tells its rate for certain.
    fn start(&mut self) -> Result<(), Cause> {
        self.next_chunk()?;
        self.start_range()
    }

    fn start_range(&mut self) -> Result<(), Cause> {
        let frame_at = |seconds: f64| (seconds * f64::from(self.sample_rate)).round() as u64;
        self.wanted = frame_at(self.selection.seconds.start)..frame_at(self.selection.seconds.end);
        self.check_gap()
    }

    /// Checks the length that the header claims, which may be wrong.
    pub(crate) fn check_declared_length(&self) -> Result<(), Cause> {
        self.check_length(self.declared_frames)
    }

    /// The recording's own rate, in Hz.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// The next 1 to [`MAX_PIECE`](Self::MAX_PIECE) samples, all finite, or `None` at the end.
    ///
    /// # Errors
    ///
    /// Whatever only shows on reading: the audio is damaged past reading, over a limit, not finite,
    /// changes its rate, or ends before the range starts. No piece follows an error.
    pub fn next_piece(&mut self) -> Result<Option<&[f32]>> {
        if let Err(cause) = self.gather().and_then(|()| self.mix()) {
            self.source = None;
            self.wanted = 0..0;
            self.selection.later.clear();
            return Err(cause.of(&self.name));
        }
        let piece = self.channels.first().filter(|piece| !piece.is_empty());
        if piece.is_none()
            && let Ok(mut warnings) = self.warnings.lock()
        {
            *warnings = self.find_warnings();
        }
        Ok(piece.map(Vec::as_slice))
    }

    fn find_warnings(&self) -> Vec<Warning> {
        let name = || self.name.to_string();
        let has_others = self.tracks.count > 1 && self.selection.track.is_none();
        let other_tracks = has_others.then(|| Warning::OtherTracks {
            name: name(),
            track: self.tracks.number,
            tracks: self.tracks.count,
        });
        let damaged = self.damage.as_ref().map(|frames| Warning::Damaged {
            name: name(),
            from_seconds: self.seconds(frames.start),
            to_seconds: self.seconds(frames.end),
        });
        let ended_early = self.chunk.ended_early.then(|| Warning::EndedEarly {
            name: name(),
            seconds: self.seconds(self.position),
        });
        [other_tracks, damaged, ended_early]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Fills `channels`. Pieces are cut by count, so the downmix never depends on the chunks.
    fn gather(&mut self) -> Result<(), Cause> {
        self.channels.iter_mut().for_each(Vec::clear);
        let mut gathered = 0;
        while gathered < Self::MAX_PIECE {
            let available = (self.chunk.frames() - self.used) as u64;
            if self.position >= self.wanted.end {
                let Some(next) = self.selection.later.pop_front() else {
                    break;
                };
                self.earlier_frames += self.wanted.end - self.wanted.start;
                self.selection.seconds = next;
                self.start_range()?;
            } else if self.chunk.silence > 0 {
                // Silence makes pieces of its own, with one channel however many the audio has.
                if gathered > 0 || self.gather_silence() {
                    break;
                }
            } else if available == 0 {
                if self.source.is_none() {
                    return self.check_range_was_reached();
                }
                self.next_chunk()?;
                self.check_gap()?;
            } else if self.position < self.wanted.start {
                self.advance(available.min(self.wanted.start - self.position) as usize);
            } else {
                let kept = self.kept_channels();
                if gathered > 0 && kept.len() != self.channels.len() {
                    break;
                }
                let frames = available.min(self.wanted.end - self.position) as usize;
                let frames = frames.min(Self::MAX_PIECE - gathered);
                self.separate(kept, frames);
                self.advance(frames);
                gathered += frames;
            }
        }
        Ok(())
    }

    /// Passes over unwanted silence or makes a piece of it, and says whether it made one.
    fn gather_silence(&mut self) -> bool {
        let unwanted = self.wanted.start.saturating_sub(self.position);
        let room = (self.wanted.end - self.position).min(Self::MAX_PIECE as u64);
        let frames = self
            .chunk
            .silence
            .min(if unwanted > 0 { unwanted } else { room });
        self.chunk.silence -= frames;
        self.position += frames;
        if unwanted == 0 {
            self.channels.resize_with(1, Vec::new);
            self.channels[0].resize(frames as usize, 0.0);
        }
        unwanted == 0
    }

    /// Refuses the chunk's silence before any of it is made, if it is too much.
    fn check_gap(&mut self) -> Result<(), Cause> {
        let end = self.position.saturating_add(self.chunk.silence);
        let start = self.position.max(self.wanted.start);
        self.gap_frames += end.min(self.wanted.end).saturating_sub(start);
        self.selection
            .limits
            .check_gaps(self.gap_frames, self.sample_rate)
    }

    fn kept_channels(&self) -> Range<usize> {
        let all = 0..self.chunk.channels;
        self.selection.channel.map_or(all, |one| one - 1..one)
    }

    fn separate(&mut self, kept: Range<usize>, frames: usize) {
        let stride = self.chunk.channels;
        let interleaved = &self.chunk.samples[self.used * stride..][..frames * stride];
        self.channels.resize_with(kept.len(), Vec::new);
        for (channel, index) in self.channels.iter_mut().zip(kept) {
            if stride == 1 {
                channel.extend_from_slice(interleaved);
            } else {
                channel.extend(interleaved.chunks_exact(stride).map(|frame| frame[index]));
            }
        }
    }

    fn advance(&mut self, frames: usize) {
        self.used += frames;
        self.position = self.position.saturating_add(frames as u64);
    }

    fn next_chunk(&mut self) -> Result<(), Cause> {
        let unwanted = self.wanted.start.saturating_sub(self.position);
        if let Some(source) = &mut self.source
            && !source.read(unwanted, &mut self.chunk)?
        {
            self.source = None;
        }
        self.used = 0;
        let (sample_rate, channels) = (self.chunk.sample_rate, self.chunk.channels);
        check_nonzero(sample_rate, channels)?;
        self.selection.limits.check_layout(sample_rate, channels)?;
        if self.sample_rate == 0 {
            self.sample_rate = sample_rate;
        } else if self.sample_rate != sample_rate {
            return Err(Cause::RateChange {
                from_hz: self.sample_rate,
                to_hz: sample_rate,
                seconds: self.seconds(self.position),
            });
        }
        self.position += self.chunk.skipped;
        if self.chunk.is_damaged {
            let start = self.damage.as_ref().map_or(self.position, |d| d.start);
            self.damage = Some(start..self.position.saturating_add(self.chunk.silence));
        }
        match self.selection.channel {
            Some(channel) if !(1..=channels).contains(&channel) => {
                Err(Cause::NoSuchChannel { channel, channels })
            }
            _ => Ok(()),
        }
    }

    /// Leaves the finished piece in the first of `channels`.
    fn mix(&mut self) -> Result<(), Cause> {
        self.check_length(self.position)?;
        self.downmix.mix(&mut self.channels, self.sample_rate);
        let piece = self.channels.first().map_or(&[][..], Vec::as_slice);
        // Without an early exit this check runs on vectors.
        if piece.iter().fold(true, |all, s| all & s.is_finite()) {
            return Ok(());
        }
        let from_fault = piece.iter().skip_while(|s| s.is_finite()).count();
        let index = self.position - from_fault as u64;
        let seconds = self.seconds(index);
        Err(Cause::NonFinite { index, seconds })
    }

    fn check_length(&self, end: u64) -> Result<(), Cause> {
        let frames = end.min(self.wanted.end).saturating_sub(self.wanted.start);
        let frames = frames.saturating_add(self.earlier_frames);
        self.selection.limits.check_length(frames, self.sample_rate)
    }

    fn check_range_was_reached(&self) -> Result<(), Cause> {
        let is_missed = self.wanted.start > 0 && self.position <= self.wanted.start;
        let missed = is_missed.then_some(&self.selection.seconds);
        match missed.or(self.selection.later.front()) {
            Some(range) => Err(Cause::RangePastEnd {
                from: range.start,
                seconds: self.seconds(self.position),
            }),
            None => Ok(()),
        }
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.sample_rate)
    }
}

impl Drop for Samples {
    /// A pass that stops early has seen less, so it does not replace what another has found.
    fn drop(&mut self) {
        if let Ok(mut warnings) = self.warnings.lock()
            && warnings.is_empty()
        {
            *warnings = self.find_warnings();
        }
    }
}

impl fmt::Debug for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Samples")
            .field("name", &self.name)
            .field("sample_rate", &self.sample_rate)
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}
