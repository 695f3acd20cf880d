//! The timeline of a recording, which is read once and a block at a time.

use sonoid_core::{SampleReader, check_range};
use sonoid_diarize::Diarizer;

use super::{
    Block, Timeline, TimelineOptions, Turn,
    naming::name_voices,
    parts::Clustered,
    runs::{self, FRAMES_PER_SECOND, Run},
};
use crate::{Audio, Gallery, Progress, Recognizer, Result, Warning};

/// The audio that is held and clustered at once.
const BLOCK_SECONDS: usize = 240;

impl<R: Recognizer> Gallery<R> {
    /// Tells who speaks when. It tells the voices apart and counts them, and gives those who are
    /// enrolled their names. Nobody need be enrolled. Speech that the gallery hears as somebody else's
    /// is taken out of a voice, and the other voices keep their numbers.
    ///
    /// ```
    /// # #[cfg(all(feature = "files", feature = "pretrained"))] {
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
    /// use sonoid::{Audio, Gallery};
    ///
    /// let timeline = Gallery::pretrained()?.timeline(&Audio::open("conversation.ogg")?)?;
    /// let voices: Vec<_> = timeline.turns().iter().map(|turn| turn.voice()).collect();
    /// assert_eq!(voices, [1, 2, 3, 1, 3, 2]);
    /// # }
    /// # Ok::<(), sonoid::Error>(())
    /// ```
    ///
    /// Overlapping speech gets one label. Somebody who says only a few seconds and is not enrolled
    /// is often taken for another voice. A gallery that is not
    /// [open-set](Self::is_open_set) gives every voice the closest name.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read.
    pub fn timeline(&self, audio: &Audio) -> Result<Timeline> {
        self.timeline_with(audio, TimelineOptions::default(), Progress::SILENT)
    }

    /// [`timeline`](Self::timeline) with a known number of voices, or another score rule or
    /// false-accept rate. `progress` is told the seconds that are done, out of `usize::MAX`.
    ///
    /// # Errors
    ///
    /// As [`timeline`](Self::timeline), if an option is out of range or does not suit the
    /// recogniser, or if `progress` cancels.
    pub fn timeline_with(
        &self,
        audio: &Audio,
        options: impl Into<TimelineOptions>,
        progress: Progress<'_>,
    ) -> Result<Timeline> {
        let options = options.into();
        let count = options.voices.map_or(1, usize::from);
        check_range(
            "the number of voices",
            count,
            1..=TimelineOptions::MAX_VOICES,
        )?;
        let identifier = self.identifier_even_if_empty(&options.identify)?;
        let sample_rate = self.recognizer().segmenter().sample_rate();
        let block_length = BLOCK_SECONDS * sample_rate as usize;

        let mut reader = SampleReader::new(audio, sample_rate)?;
        let mut diarizer = Diarizer::new(options.voices);
        let (mut segments, mut parts, mut seconds) = (Vec::new(), Vec::new(), 0.0);
        for first_frame in (0..).step_by(BLOCK_SECONDS * FRAMES_PER_SECOND) {
            let samples = reader.read(block_length)?;
            let block = Block::new(self.recognizer(), &samples)?;
            let speech = block.speech()?;
            let embed = |groups: &[Vec<usize>]| block.embed(&speech, groups);
            let clusters = diarizer.push(&speech, embed)?;
            if self.speakers().len() > 0 {
                let block = Clustered {
                    block: &block,
                    speech: &speech,
                    clusters: &clusters,
                    first_segment: segments.len(),
                };
                parts.extend(block.parts(&identifier)?);
            }
            let own = speech.segments().iter();
            segments.extend(own.map(|it| first_frame + it.start..first_frame + it.end));
            seconds += samples.len() as f64 / f64::from(sample_rate);
            progress.report("seconds of audio", seconds as usize, usize::MAX)?;
            if samples.len() < block_length {
                break;
            }
        }

        let mut labels = diarizer.finish().concat();
        let voices = name_voices(&identifier, &parts, &mut labels);
        let turn = |Run { label, frames, .. }| {
            let (start, end) = (runs::seconds(frames.start), runs::seconds(frames.end));
            let voice = &voices[label];
            let number = options.voices.map_or(label, |_| voice.origin);
            Turn::new(start..end.min(seconds), number, voice.answer.as_ref())
        };
        Ok(Timeline {
            turns: Run::all(&segments, &labels).into_iter().map(turn).collect(),
            seconds,
            warnings: Warning::of_audio(audio).collect(),
        })
    }
}
