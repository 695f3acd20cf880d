//! Which of the detected speech belongs to the conversation.

use ndarray::{ArrayView1, ArrayView2};

/// A frame is speech above this probability.
pub const SPEECH_PROBABILITY: f32 = 0.5;
/// A pause of more frames than this ends a phrase.
const PHRASE_PAUSE_FRAMES: usize = 30;
/// A phrase needs so many frames of this probability. Music fools the VAD now and then, but seldom
/// as far as that.
const SURE_FRAMES: usize = 10;
const SURE_PROBABILITY: f32 = 0.95;
/// The level of speech is that of its frame at this quantile, which is a strong vowel.
const LEVEL_QUANTILE: f32 = 0.9;
/// A phrase this far (25 dB) below the speech around it is talk in the background.
const FAINT: f32 = 0.003;

/// For each frame, whether it is speech that should get a voice. It takes the energies of
/// [`sonoid_vad::plan`] and the VAD's probabilities for them, and leaves out whole phrases that are
/// doubtful or faint.
pub fn speech_flags(energies: ArrayView2<'_, f32>, probabilities: &[f32]) -> Vec<bool> {
    let gains = sonoid_vad::plan().de_emphasis();
    let power = |row: ArrayView1<'_, f32>| row.iter().zip(&gains).map(|(a, b)| a * b).sum();
    let totals: Vec<f32> = energies.outer_iter().map(power).collect();
    let level = |frames: &[usize]| {
        let mut levels: Vec<_> = frames.iter().map(|&frame| totals[frame]).collect();
        let rank = (LEVEL_QUANTILE * levels.len() as f32) as usize;
        *levels.select_nth_unstable_by(rank, f32::total_cmp).1
    };
    let mut flags = vec![false; totals.len().min(probabilities.len())];
    let spoken = (0..flags.len()).filter(|&frame| probabilities[frame] > SPEECH_PROBABILITY);
    let spoken: Vec<_> = spoken.collect();
    if spoken.is_empty() {
        return flags;
    }
    let least_level = FAINT * level(&spoken);
    for phrase in spoken.chunk_by(|a, b| b - a <= PHRASE_PAUSE_FRAMES) {
        let sure = phrase
            .iter()
            .filter(|&&it| probabilities[it] > SURE_PROBABILITY);
        if sure.count() >= SURE_FRAMES && level(phrase) > least_level {
            phrase.iter().for_each(|&frame| flags[frame] = true);
        }
    }
    flags
}
