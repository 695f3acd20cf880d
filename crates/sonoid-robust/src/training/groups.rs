//! A corpus as a stream of bounded groups of one speaker's speech.

use std::{collections::VecDeque, iter, mem};

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_core::{Audio, Corpus, Result, Segmenter};

/// The takes in a group, which bounds the memory for a speaker with hours of speech.
const GROUP_TAKES: usize = 12;
/// Pieces with less speech than this, such as single words, are joined into one take.
const TAKE_SECONDS: f32 = 1.5;

/// Some speech of one speaker. What varies within a group is nuisance.
#[derive(Default)]
pub(super) struct Group {
    /// The speaker's place in the stream, and the group's among theirs.
    pub(super) speaker: usize,
    pub(super) number: usize,
    /// The samples of a few seconds each.
    pub(super) takes: Vec<Vec<f32>>,
    pub(super) speech_seconds: f32,
    /// The recordings whose first speech is in this group.
    pub(super) recordings: usize,
}

/// All speech of a corpus. The speakers are shuffled, because incremental PCA needs every kind of
/// speech in each block.
pub(super) fn groups<'a>(
    corpus: &'a Corpus,
    segmenter: &'a Segmenter,
    seed: u64,
) -> impl Iterator<Item = Result<Group>> {
    let mut speakers: Vec<_> = corpus.speakers().map(|(_, all)| all).collect();
    speakers.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let speakers = speakers.into_iter().enumerate();
    speakers.flat_map(|(speaker, recordings)| speaker_groups(speaker, recordings, segmenter))
}

/// Takes a piece from each of several recordings in turn, so that a group spans as many as it can.
fn speaker_groups(
    speaker: usize,
    recordings: &[Audio],
    segmenter: &Segmenter,
) -> impl Iterator<Item = Result<Group>> {
    let (mut waiting, mut open, mut numbers) = (recordings.iter(), VecDeque::new(), 0..);
    let mut next = move || {
        let (mut group, mut take, mut seconds) = (Group::default(), Vec::new(), 0.0);
        while group.takes.len() < GROUP_TAKES {
            for audio in waiting.by_ref().take(GROUP_TAKES - open.len()) {
                open.push_back((segmenter.read(audio)?, true));
            }
            let Some((mut pieces, is_first)) = open.pop_front() else {
                break;
            };
            let Some(piece) = pieces.next().transpose()? else {
                continue;
            };
            open.push_back((pieces, false));
            group.recordings += usize::from(is_first);
            group.speech_seconds += piece.speech_seconds();
            seconds += piece.speech_seconds();
            take.extend_from_slice(piece.samples());
            if seconds >= TAKE_SECONDS {
                group.takes.push(mem::take(&mut take));
                seconds = 0.0;
            }
        }
        group.takes.extend((!take.is_empty()).then_some(take));
        (group.speaker, group.number) = (speaker, numbers.next().unwrap_or(usize::MAX));
        Ok((!group.takes.is_empty()).then_some(group))
    };
    iter::from_fn(move || next().transpose())
}
