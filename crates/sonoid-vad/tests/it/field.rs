//! The figures on the crate's page. `SONOID_CORPUS` and `SONOID_FIELD` name the recordings. Run with
//! `--ignored --nocapture` to see them.

#![expect(clippy::print_stdout, reason = "the figures are worth reading")]

use std::path::{Path, PathBuf};

use sonoid_audio::audio_files;
use sonoid_dsp::augment::{excerpt, mix, room, telephone};

use crate::support::{
    RATE, Random, SECOND, clipped, probabilities, random, read, seconds_of, speech_seconds,
};

/// A clip with less speech than this is lost.
const ENOUGH_SECONDS: f32 = 0.2;

fn files(variable: &str, part: &str) -> Vec<PathBuf> {
    let root = std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set"));
    audio_files(Path::new(&root).join(part)).unwrap()
}

fn recordings(variable: &str, part: &str) -> Vec<Vec<f32>> {
    files(variable, part).iter().map(read).collect()
}

fn percent(flags: impl IntoIterator<Item = bool>) -> f32 {
    let flags: Vec<bool> = flags.into_iter().collect();
    100.0 * flags.iter().filter(|&&flag| flag).count() as f32 / flags.len() as f32
}

/// Takes rows of a name, a percentage and its limit, and shows them all before it fails.
fn hold(rows: &[(&str, f32, f32)]) {
    for (name, percent, limit) in rows {
        println!("{name}: {percent:.1}% (at most {limit}%)");
    }
    assert!(rows.iter().all(|(_, percent, limit)| percent <= limit));
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn music_and_noise_are_seldom_taken_for_speech() {
    let taken = |sounds: &[Vec<f32>]| {
        let each = sounds
            .iter()
            .map(|sound| percent(probabilities(sound).iter().map(|&p| p > 0.5)));
        each.sum::<f32>() / sounds.len() as f32
    };
    let (music, noise) = (
        recordings("SONOID_FIELD", "music"),
        recordings("SONOID_CORPUS", "noise"),
    );
    let on_hold: Vec<_> = music
        .iter()
        .map(|tune| telephone(tune, RATE).unwrap())
        .collect();
    hold(&[
        ("music", taken(&music), 3.0),
        ("music on the telephone", taken(&on_hold), 3.0),
        ("bus", taken(&noise[0..1]), 27.0),
        ("car", taken(&noise[1..2]), 1.0),
        ("lobby", taken(&noise[2..3]), 11.0),
        ("office", taken(&noise[3..4]), 1.0),
        ("restaurant", taken(&noise[4..5]), 43.0),
        ("all noises", taken(&noise), 16.0),
    ]);
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn speech_is_kept_in_hard_settings() {
    let clips = recordings("SONOID_CORPUS", "test-cross");
    let clean: Vec<_> = clips.iter().map(|clip| probabilities(clip)).collect();
    let (music, noise) = (
        recordings("SONOID_FIELD", "music"),
        recordings("SONOID_CORPUS", "noise"),
    );
    let under = |clip: &[f32], sound: &[f32], rng: &mut Random| {
        mix(clip, &excerpt(sound, clip.len(), rng).unwrap(), 0.0).unwrap()
    };
    type Change<'a> = &'a dyn Fn(&[f32], usize, &mut Random) -> Vec<f32>;
    let settings: [(&str, Change, f32); 5] = [
        (
            "noise at 0 dB",
            &|clip, i, rng| under(clip, &noise[i % noise.len()], rng),
            16.0,
        ),
        (
            "music at 0 dB",
            &|clip, i, rng| under(clip, &music[i % music.len()], rng),
            10.0,
        ),
        (
            "telephone",
            &|clip, _, _| telephone(clip, RATE).unwrap(),
            3.0,
        ),
        ("clipped", &|clip, _, _| clipped(clip), 3.0),
        (
            "echoing room",
            &|clip, _, rng| room(clip, RATE, 0.8, -3.0, rng).unwrap(),
            21.0,
        ),
    ];
    for (name, change, limit) in settings {
        let (rng, mut missed, mut lost) = (&mut random(0), Vec::new(), Vec::new());
        for (i, (clip, clean)) in clips.iter().zip(&clean).enumerate() {
            let found = probabilities(&change(clip, i, rng));
            let spoken = clean.iter().zip(&found).filter(|&(&p, _)| p > 0.5);
            missed.extend(spoken.map(|(_, &p)| p <= 0.5));
            lost.push(seconds_of(&found) < ENOUGH_SECONDS);
        }
        hold(&[
            (name, percent(missed), limit),
            ("  clips lost", percent(lost), 1.5),
        ]);
    }
}

#[test]
#[ignore = "needs SONOID_FIELD"]
fn other_kinds_of_speech_are_heard() {
    let lost = |set| {
        let clips = recordings("SONOID_FIELD", &format!("people/{set}/test"));
        percent(
            clips
                .iter()
                .map(|clip| speech_seconds(clip) < ENOUGH_SECONDS),
        )
    };
    let sets = [
        "children",
        "languages",
        "one-microphone",
        "studio",
        "telephone",
    ];
    hold(&sets.map(|set| (set, lost(set), 3.0)));
}

/// The loudest sound of a clip that lasts 0.3 to 0.8 s, with nothing before or after it. It ends
/// where the power is 25 dB down.
fn word(clip: &[f32]) -> Option<&[f32]> {
    let block = SECOND / 50;
    let powers: Vec<f32> = clip
        .chunks_exact(block)
        .map(|b| b.iter().map(|x| x * x).sum())
        .collect();
    let peak = (0..powers.len()).max_by(|&a, &b| powers[a].total_cmp(&powers[b]))?;
    let is_faint = |&index: &usize| powers[index] < 0.003 * powers[peak];
    let (before, end) = (
        (0..peak).rfind(is_faint)?,
        (peak..powers.len()).find(is_faint)?,
    );
    Some(&clip[(before + 1) * block..end * block])
        .filter(|word| (15..=40).contains(&(word.len() / block)))
}

#[test]
#[ignore = "needs SONOID_FIELD"]
fn trimmed_words_are_heard() {
    let clips = recordings("SONOID_FIELD", "people");
    let words: Vec<_> = clips.iter().filter_map(|clip| word(clip)).collect();
    assert!(words.len() > 300);
    let lost = words
        .iter()
        .map(|word| speech_seconds(word) < ENOUGH_SECONDS);
    hold(&[(
        &format!("of {} words, lost", words.len()),
        percent(lost),
        5.0,
    )]);
}

#[test]
#[ignore = "needs SONOID_FIELD"]
fn meetings_agree_with_their_labels() {
    let (mut missed, mut false_alarms) = (Vec::new(), Vec::new());
    for path in files("SONOID_FIELD", "meetings") {
        let rttm = std::fs::read_to_string(path.with_extension("rttm")).unwrap();
        let turn = |line: &str| {
            let field = |n| line.split(' ').nth(n).unwrap().parse::<f32>().unwrap();
            field(3)..field(3) + field(4)
        };
        let turns: Vec<_> = rttm.lines().map(turn).collect();
        for (frame, p) in probabilities(&read(&path)).into_iter().enumerate() {
            let middle = 0.01 * frame as f32 + 0.02;
            if turns.iter().any(|turn| turn.contains(&middle)) {
                missed.push(p <= 0.5);
            } else {
                false_alarms.push(p > 0.5);
            }
        }
    }
    hold(&[
        ("turns missed", percent(missed), 25.0),
        ("pauses taken for speech", percent(false_alarms), 12.0),
    ]);
}
