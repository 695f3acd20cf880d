use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex};

#[cfg(feature = "decode")]
use crate::decode::Encoded;
use crate::samples::Selection;
use crate::source::{Memory, Source, Stop, Stoppable};
use crate::{Cause, Limits, Result, Samples, Warning};

const MEMORY_NAME: &str = "audio in memory";

/// A recording: where its samples are, and which of them are wanted.
///
/// Clones are cheap and share the samples, file or reader. Nothing is decoded until
/// [`samples`](Self::samples) or [`to_vec`](Self::to_vec) is called, and that is when the
/// track, the channel, the range and the limits are checked.
#[derive(Clone)]
#[must_use]
pub struct Audio {
    name: Arc<str>,
    origin: Origin,
    selection: Selection,
    stop: Option<Stop>,
    warnings: Arc<Mutex<Vec<Warning>>>,
}

#[derive(Clone)]
enum Origin {
    Memory(Memory),
    #[cfg(feature = "decode")]
    Encoded(Encoded),
}

impl Audio {
    /// Mono samples, with full scale at ±1.
    ///
    /// # Errors
    ///
    /// The sample rate is 0.
    pub fn new(samples: impl Into<Vec<f32>>, sample_rate: u32) -> Result<Self> {
        Self::in_memory(samples.into(), sample_rate, 1)
    }

    /// Interleaved `f32` or `i16` samples, as a sound card delivers them.
    ///
    /// # Errors
    ///
    /// The sample rate or `channels` is 0, or the samples do not divide into `channels`.
    pub fn interleaved<S: Sample>(
        samples: &[S],
        sample_rate: u32,
        channels: usize,
    ) -> Result<Self> {
        let samples = samples.iter().map(|sample| sample.to_f32()).collect();
        Self::in_memory(samples, sample_rate, channels)
    }

    /// An audio file, whose format is told by its content.
    ///
    /// The file is opened anew for each pass, so any number of these can be kept. A named pipe or
    /// a device such as `/dev/stdin` can be read once, like a [reader](Self::from_reader).
    ///
    /// # Errors
    ///
    /// The path does not exist or is a folder.
    #[cfg(feature = "decode")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        let file = Encoded::file(path).map_err(|error| Cause::Io(error).of(&name))?;
        Ok(Self::whole(&name, Origin::Encoded(file)))
    }

    /// The bytes of an audio file, in memory; `name` is for messages.
    #[cfg(feature = "decode")]
    pub fn from_bytes(bytes: impl Into<Arc<[u8]>>, name: impl AsRef<str>) -> Self {
        Self::whole(name.as_ref(), Origin::Encoded(Encoded::Bytes(bytes.into())))
    }

    /// The bytes of an audio file, from standard input or a socket; `name` is for messages.
    ///
    /// It can be read once, by this value or by one of its clones.
    #[cfg(feature = "decode")]
    pub fn from_reader(reader: impl std::io::Read + Send + 'static, name: impl AsRef<str>) -> Self {
        Self::whole(name.as_ref(), Origin::Encoded(Encoded::reader(reader)))
    }

    fn in_memory(samples: Vec<f32>, sample_rate: u32, channels: usize) -> Result<Self> {
        let memory = Memory::new(samples, sample_rate, channels).map_err(|c| c.of(MEMORY_NAME))?;
        Ok(Self::whole(MEMORY_NAME, Origin::Memory(memory)))
    }

    fn whole(name: &str, origin: Origin) -> Self {
        Self {
            name: name.into(),
            origin,
            selection: Selection {
                track: None,
                channel: None,
                seconds: 0.0..f64::INFINITY,
                later: VecDeque::new(),
                limits: Limits::default(),
            },
            stop: None,
            warnings: Arc::default(),
        }
    }

    /// Takes one audio track, counted from 1, instead of the one that a player would.
    pub fn track(mut self, track: usize) -> Self {
        self.selection.track = Some(track);
        self.warnings = Arc::default();
        self
    }

    /// Takes one channel, counted from 1, instead of the downmix.
    pub fn channel(mut self, channel: usize) -> Self {
        self.selection.channel = Some(channel);
        self
    }

    /// Takes only these seconds, counted from the start of the whole recording.
    ///
    /// A range that runs past the end stops there, so `60.0..f64::INFINITY` drops the first minute.
    pub fn range(self, seconds: Range<f64>) -> Self {
        self.ranges([seconds])
    }

    /// Takes one or more [`range`](Self::range)s in a single pass, so a reader can give them too.
    /// They are joined in order of time, and what two of them share is taken once.
    pub fn ranges(mut self, seconds: impl IntoIterator<Item = Range<f64>>) -> Self {
        let mut ranges = Vec::from_iter(seconds);
        if let Some(bad) = ranges.iter().position(|range| !is_possible(range)) {
            // It is refused when the audio is read.
            ranges = vec![ranges.swap_remove(bad)];
        }
        ranges.sort_by(|a, b| a.start.total_cmp(&b.start));
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        self.selection.later = ranges.into();
        self.selection.seconds = self.selection.later.pop_front().unwrap_or_default();
        self.warnings = Arc::default();
        self
    }

    /// Replaces the default [`Limits`].
    pub fn limits(mut self, limits: Limits) -> Self {
        self.selection.limits = limits;
        self
    }

    /// Asks `stop` again and again while the recording is read, from the thread that reads it. Once
    /// it says yes, whatever is reading fails with a [`Cause::Io`] of the kind `Interrupted`.
    pub fn stop_if(
        mut self,
        stop: impl Fn() -> bool + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        self.stop = Some(Arc::new(stop));
        self
    }

    /// What messages call this recording: its path as given, or its reader's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What was amiss with the recording, or with its range. It is what passes by this value or
    /// by its clones have found, so it is empty until one has ended.
    ///
    /// ```
    /// # #[cfg(feature = "decode")] {
    /// # use sonoid_audio::Audio;
    /// let whole = std::fs::read("tests/data/sweep.aiff")?;
    /// let audio = Audio::from_reader(std::io::Cursor::new(whole[..8054].to_vec()), "call");
    /// assert_eq!(audio.to_vec()?.0.len(), 8000);
    /// assert!(audio.warnings()[0].to_string().starts_with("call: the recording ended early"));
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings
            .lock()
            .map(|all| all.clone())
            .unwrap_or_default()
    }

    /// Starts a pass over the recording.
    ///
    /// # Errors
    ///
    /// The header is unreadable, unknown, unsupported or over a limit; the track, the channel or
    /// the range is impossible; or the reader has been read before. See [`Cause`].
    pub fn samples(&self) -> Result<Samples> {
        let samples = self.start().map_err(|cause| cause.of(&self.name))?;
        match samples.check_declared_length() {
            Err(cause) if self.is_known_to_pass_limit() => Err(cause.of(&self.name)),
            _ => Ok(samples),
        }
    }

    /// Looks for audio beyond the longest allowed, which is far quicker than decoding up to there.
    /// A stream cannot be read twice, so it is refused only once that much of it has been read.
    fn is_known_to_pass_limit(&self) -> bool {
        let limit = self.selection.seconds.start + self.selection.limits.max_seconds as f64;
        let beyond = self.clone().range(limit..f64::INFINITY).start();
        beyond.is_ok_and(|mut rest| matches!(rest.next_piece(), Ok(Some(_))))
    }

    /// All the mono samples at once, and their rate in Hz.
    ///
    /// # Errors
    ///
    /// Those of [`samples`](Self::samples) and [`Samples::next_piece`], and [`Cause::Io`] if the
    /// samples do not fit in memory.
    pub fn to_vec(&self) -> Result<(Vec<f32>, u32)> {
        let mut samples = self.samples()?;
        let mut all = Vec::new();
        while let Some(piece) = samples.next_piece()? {
            all.try_reserve(piece.len())
                .map_err(|error| Cause::Io(error.into()).of(&self.name))?;
            all.extend_from_slice(piece);
        }
        Ok((all, samples.sample_rate()))
    }

    fn start(&self) -> Result<Samples, Cause> {
        let (from, to) = (self.selection.seconds.start, self.selection.seconds.end);
        if !is_possible(&self.selection.seconds) {
            return Err(Cause::BadRange { from, to });
        }
        let mut source: Box<dyn Source> = match &self.origin {
            Origin::Memory(memory) => Box::new(memory.clone()),
            #[cfg(feature = "decode")]
            Origin::Encoded(encoded) => encoded.decode(&self.selection)?,
        };
        if let Some(stop) = self.stop.clone() {
            source = Box::new(Stoppable { source, stop });
        }
        let (name, warnings) = (self.name.clone(), self.warnings.clone());
        Samples::new(name, source, self.selection.clone(), warnings)
    }
}

fn is_possible(seconds: &Range<f64>) -> bool {
    (0.0..seconds.end).contains(&seconds.start)
}

impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audio")
            .field("name", &self.name)
            .field("track", &self.selection.track)
            .field("channel", &self.selection.channel)
            .field("range", &self.selection.seconds)
            .field("later_ranges", &self.selection.later)
            .finish_non_exhaustive()
    }
}

/// A sample type that [`Audio::interleaved`] takes: `f32`, or `i16` with full scale at 32,768.
pub trait Sample: sealed::Sealed {}

impl Sample for f32 {}
impl Sample for i16 {}

mod sealed {
    pub trait Sealed: Copy {
        fn to_f32(self) -> f32;
    }

    impl Sealed for f32 {
        fn to_f32(self) -> f32 {
            self
        }
    }

    impl Sealed for i16 {
        fn to_f32(self) -> f32 {
            f32::from(self) / 32_768.0
        }
    }
}
