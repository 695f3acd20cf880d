//! Names the voices of a recording, and takes out of each what the gallery says is somebody else.

use super::parts::Part;
use crate::{Candidate, Decision, Identification, Recognizer, gallery::Identifier};

/// A part that does not earn its voice's name by itself needs this share of the best part's score.
/// A stranger in the same room may score high, but seldom near the owner. From 0.5 to 0.8, strangers
/// named in one studio fall from 12% to 5%, and hardly a right name is lost.
const LEAST_SHARE: f32 = 0.8;
/// A part with so many seconds of speech needs half that share, since short ones score lower.
const BRIEF_SECONDS: f32 = 0.5;

/// A voice of the timeline.
pub(super) struct Voice {
    /// The diariser's voice that it is, or was taken out of.
    pub(super) origin: usize,
    pub(super) answer: Option<Identification>,
}

/// A part, and what it would be called by itself.
type Judged<'a> = (&'a Part, Identification);

/// The voice that each label stands for. What is taken out of a voice is labelled anew: as the voice
/// that has its name, or else as one after the diariser's, which so keep their numbers.
pub(super) fn name_voices<R: Recognizer>(
    identifier: &Identifier<R>,
    parts: &[Part],
    labels: &mut [usize],
) -> Vec<Voice> {
    let count = labels.iter().max().map_or(0, |last| last + 1);
    let mut members = vec![Vec::new(); count];
    for part in parts {
        let mut votes = vec![0; count];
        part.segments.iter().for_each(|&it| votes[labels[it]] += 1);
        let voice = (0..count).max_by_key(|&it| votes[it]).unwrap_or(0);
        members[voice].extend(identifier.pooled(&[&part.scored]).map(|it| (part, it)));
    }
    let (mut voices, mut strays) = (Vec::new(), Vec::new());
    for (origin, mut own) in members.into_iter().enumerate() {
        let (answer, others) = purify(identifier, &mut own);
        voices.push(Voice { origin, answer });
        strays.push(others);
    }
    for (origin, mut own) in strays.into_iter().enumerate() {
        while !own.is_empty() {
            let (answer, others) = purify(identifier, &mut own);
            let name = answer.as_ref().and_then(known);
            let has_name =
                |it: &Voice| name.is_some() && it.answer.as_ref().and_then(known) == name;
            let label = voices.iter().position(has_name).unwrap_or(voices.len());
            if label == voices.len() {
                voices.push(Voice { origin, answer });
            }
            for &segment in own.iter().flat_map(|(part, _)| &part.segments) {
                labels[segment] = label;
            }
            own = others;
        }
    }
    voices
}

/// Takes out the parts that disagree with the answer for all together, the shortest first. Returns
/// the answer for the rest, which is at least one, and those that were taken out.
fn purify<'a, R: Recognizer>(
    identifier: &Identifier<R>,
    parts: &mut Vec<Judged<'a>>,
) -> (Option<Identification>, Vec<Judged<'a>>) {
    parts.sort_by_key(|(part, _)| part.segments.len());
    let mut others = Vec::new();
    loop {
        let answer = identifier.pooled(&Vec::from_iter(parts.iter().map(|(it, _)| &it.scored)));
        let name = answer.as_ref().and_then(known);
        let earners = parts.iter().filter(|(_, own)| known(own) == name);
        let best = earners
            .filter_map(|(_, own)| score(own, name))
            .fold(0.0, f32::max);
        match parts.iter().position(|(_, own)| disagrees(own, name, best)) {
            Some(index) if parts.len() > 1 => others.push(parts.remove(index)),
            _ => return (answer, others),
        }
    }
}

fn disagrees(own: &Identification, name: Option<&str>, best: f32) -> bool {
    if let Some(own_name) = known(own) {
        return Some(own_name) != name;
    }
    let seconds = own.speech_seconds();
    let least = best * LEAST_SHARE * seconds / (seconds + BRIEF_SECONDS);
    score(own, name).is_some_and(|it| it < least)
}

fn score(answer: &Identification, name: Option<&str>) -> Option<f32> {
    let named = answer
        .ranking()
        .iter()
        .find(|it| Some(it.speaker()) == name);
    named.map(Candidate::score)
}

/// A closed-set answer is no evidence of who somebody is.
pub(super) fn known(answer: &Identification) -> Option<&str> {
    match answer.decision() {
        Decision::Known(who) => Some(who.speaker()),
        _ => None,
    }
}
