//! From the VAD's probabilities to flags.

/// A frame is speech above this probability. It is under a half because speech lost in babble costs
/// more than babble kept.
const THRESHOLD: f32 = 0.4;
/// For 0.4 s after such a frame, this probability is enough, which keeps the weak ends of words in
/// noise. Chosen on audiobooks at 0 dB; a longer or lower one lets babble lend its voice to strangers.
const HANGOVER_THRESHOLD: f32 = 0.1;
const HANGOVER_FRAMES: usize = 40;

#[derive(Clone, Debug, Default)]
pub(super) struct Hangover {
    frames_left: usize,
}

impl Hangover {
    /// Whether each of a stream's next frames is speech.
    pub(super) fn flags(&mut self, probabilities: Vec<f32>) -> impl Iterator<Item = bool> {
        probabilities.into_iter().map(|probability| {
            self.frames_left = match probability > THRESHOLD {
                true => HANGOVER_FRAMES,
                false => self.frames_left.saturating_sub(1),
            };
            self.frames_left > 0 && probability > HANGOVER_THRESHOLD
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubtful_frame_is_speech_only_soon_after_a_sure_one() {
        let mut hangover = Hangover::default();
        let flags = Vec::from_iter(hangover.flags(vec![0.3, 0.9, 0.3, 0.05, 0.3]));
        assert_eq!(flags, [false, true, true, false, true]);
        let later = hangover.flags(vec![0.3; 100]).filter(|&flag| flag);
        assert_eq!(later.count(), 36);
    }
}
