//! How often enrolment warns of real people, rightly and falsely. `docs/guide.md` has the figures.

#![allow(clippy::print_stdout, reason = "the rates are worth reading")]

use std::path::Path;

use sonoid::{Audio, Corpus, Gallery, Progress, Speaker, Warning};

use crate::common::{real_corpus, real_field};

const MOST_SPEAKERS: usize = 30;

type Folders = Vec<(String, Vec<Audio>)>;

fn folders(folder: &Path) -> Folders {
    let corpus = Corpus::open(folder).unwrap();
    let speakers = corpus.speakers().take(MOST_SPEAKERS);
    Vec::from_iter(speakers.map(|(name, files)| (name.into(), files.to_vec())))
}

fn enroll(gallery: &mut Gallery, folders: &[(String, Vec<Audio>)]) -> Vec<Speaker> {
    let files = |(name, files): &(String, Vec<Audio>)| {
        Vec::from_iter(files.iter().map(|file| (name.clone(), file.clone())))
    };
    let corpus = Corpus::from_iter(folders.iter().flat_map(files));
    gallery.enroll_all(&corpus, Progress::SILENT).unwrap()
}

/// The percentage of speakers who have such a warning.
fn percent(speakers: &[Speaker], is_such: impl Fn(&str, &Warning) -> bool) -> f64 {
    let is_warned = |it: &&Speaker| {
        it.warnings()
            .iter()
            .any(|warning| is_such(it.name(), warning))
    };
    100.0 * speakers.iter().filter(is_warned).count() as f64 / speakers.len() as f64
}

/// The rates of false alarms and of faults that are caught, in the order of the guide's table.
fn measure(first: &Folders, later: &Folders) -> ([f64; 5], [f64; 5]) {
    let empty = Gallery::pretrained().unwrap();
    let mut gallery = empty.clone();
    let whole = enroll(&mut gallery, first);
    let in_fives = first
        .chunks(5)
        .flat_map(|five| enroll(&mut empty.clone(), five));
    let in_fives = Vec::from_iter(in_fives);

    // The longest of three later clips, so that it has speech.
    let clip = |index: usize| {
        let clips = later[index % later.len()].1.iter().take(3);
        let seconds =
            |clip: &&Audio| (1e3 * gallery.identify(clip).unwrap().speech_seconds()) as u32;
        clips.max_by_key(seconds).unwrap().clone()
    };
    let clips = Vec::from_iter((0..=later.len()).map(clip));
    let relabelled = |gallery: &Gallery, suffix, files: &dyn Fn(usize) -> Vec<Audio>| {
        let names = first.iter().map(|(name, _)| format!("{name}{suffix}"));
        let folders = Vec::from_iter(names.enumerate().map(|(index, name)| (name, files(index))));
        enroll(&mut gallery.clone(), &folders)
    };
    let folder = |index: usize| later[index % later.len()].1.clone();
    let with = |index: usize, more: Vec<Audio>| [first[index].1.clone(), more].concat();

    let like = |_: &str, it: &Warning| matches!(it, Warning::LikeAnother { .. });
    let odd = |_: &str, it: &Warning| matches!(it, Warning::OddRecording { .. });
    let unlike =
        |name: &str, it: &Warning| like(name, it) || matches!(it, Warning::UnlikeSpeaker { .. });
    let like_themselves = |name: &str, it: &Warning| matches!(it, Warning::LikeAnother { other, .. } if name == format!("{other} again"));
    let intruder = |name: &str, it: &Warning| matches!(it, Warning::OddRecording { recording, .. } if !Path::new(recording).parent().unwrap().ends_with(name));
    let false_alarms = [
        percent(&whole, like),
        percent(&in_fives, like),
        percent(&relabelled(&gallery, "", &folder), unlike),
        percent(
            &relabelled(&gallery, "", &|it| vec![clips[it].clone()]),
            unlike,
        ),
        percent(
            &relabelled(&empty, "", &|it| with(it, vec![clips[it].clone()])),
            odd,
        ),
    ];
    let caught = [
        percent(&relabelled(&gallery, " again", &folder), like_themselves),
        percent(&relabelled(&gallery, "", &|it| folder(it + 1)), unlike),
        percent(
            &relabelled(&gallery, "", &|it| vec![clips[it + 1].clone()]),
            |_, it| matches!(it, Warning::UnlikeSpeaker { .. }),
        ),
        percent(
            &relabelled(&empty, "", &|it| with(it, vec![clips[it + 1].clone()])),
            intruder,
        ),
        percent(
            &relabelled(&empty, "", &|it| {
                with(it, folder(it + 1).into_iter().take(3).collect())
            }),
            odd,
        ),
    ];
    (false_alarms, caught)
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn wrong_labels_are_told_and_right_ones_seldom() {
    let people = [
        "children",
        "telephone",
        "languages",
        "one-microphone",
        "studio",
    ];
    let people = people.map(|set| (set, real_field().join("people").join(set), "test"));
    let books = [("audiobooks", real_corpus(), "test-cross")];
    let (mut all_false, mut all_caught) = (Vec::new(), Vec::new());
    for (set, root, later) in books.into_iter().chain(people) {
        let (first, later) = (folders(&root.join("enroll")), folders(&root.join(later)));
        let (false_alarms, caught) = measure(&first, &later);
        println!(
            "{set}: {} speakers, false {false_alarms:.0?}, caught {caught:.0?}",
            first.len()
        );
        assert!(false_alarms.iter().all(|&rate| rate <= 15.0), "{set}");
        all_false.extend(false_alarms);
        all_caught.push(caught);
    }
    assert!(all_false.iter().sum::<f64>() <= 2.5 * all_false.len() as f64);
    for (fault, least) in [50.0, 70.0, 40.0, 40.0, 40.0].into_iter().enumerate() {
        let sum: f64 = all_caught.iter().map(|caught| caught[fault]).sum();
        assert!(sum >= least * all_caught.len() as f64, "fault {fault}");
    }
}
