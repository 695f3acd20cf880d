//! Live audio.

use proptest::{prelude::*, test_runner::RngSeed};
use sonoid::{Audio, Decision, dsp::resample};

use crate::{
    common::*,
    stored::{RECOGNIZERS, stored},
};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 18,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pieces_of_any_size_and_rate_equal_the_whole(
        recognizer in 0..3_usize,
        rate in prop::sample::select(&[8_000, 16_000, 44_100][..]),
        sizes in prop::collection::vec(0..9_000_usize, 1..6),
    ) {
        let gallery = stored(RECOGNIZERS[recognizer]);
        let clip = [samples("test/linda"), samples("test/john")].concat();
        let clip = resample(&clip, RATE, rate).unwrap();
        let mut listener = gallery.listen(rate).unwrap();
        let mut rest = &clip[..];
        for (turn, &size) in sizes.iter().chain(&[1]).cycle().enumerate() {
            let Some(piece) = rest.split_off(..size) else { break };
            listener.push(piece).unwrap();
            if turn == 20 {
                listener.so_far().unwrap();
            }
        }
        listener.push(rest).unwrap();
        let whole = gallery.identify(&Audio::new(clip, rate).unwrap()).unwrap();
        let live = listener.finish().unwrap();
        prop_assert_eq!(live.speech_seconds(), whole.speech_seconds());
        for name in ["john", "linda"] {
            prop_assert!((score(&live, name) - score(&whole, name)).abs() < 1e-3);
        }
    }
}

#[test]
fn the_last_seconds_follow_a_change_of_speaker() {
    for recognizer in RECOGNIZERS {
        let gallery = stored(recognizer);
        let mut listener = gallery.listen(RATE).unwrap();
        assert_eq!(listener.so_far().unwrap().decision(), Decision::NoSpeech);
        listener.push(&samples("test/linda").repeat(5)).unwrap();
        assert!(listener.push(&[f32::NAN]).is_err());
        listener.push(&samples("test/john")).unwrap();
        assert_eq!(listener.recent(3.0).unwrap().ranking()[0].speaker(), "john");
        assert_eq!(listener.so_far().unwrap().ranking()[0].speaker(), "linda");

        listener.push(&[0.0; 4 * SECOND]).unwrap();
        assert_eq!(listener.recent(3.0).unwrap().decision(), Decision::NoSpeech);
        assert!(listener.recent(16.0).is_err() && listener.recent(f32::NAN).is_err());
    }
}

#[test]
fn a_sound_cards_buffers_equal_the_whole() {
    // The second microphone is wired the wrong way round.
    let frame = |&sample: &f32| [sample, -0.8 * sample].map(|x| (x * 30_000.0) as i16);
    let stereo: Vec<_> = samples("test/john").iter().flat_map(frame).collect();
    let gallery = stored("robust");
    let mut listener = gallery.listen(RATE).unwrap();
    for buffer in stereo.chunks(2 * 441) {
        listener.push_interleaved(buffer, 2).unwrap();
        assert!(listener.push_interleaved(&buffer[1..], 2).is_err());
    }
    assert!(listener.push_interleaved(&stereo, 0).is_err());
    let whole = gallery.identify(&Audio::interleaved(&stereo, RATE, 2).unwrap());
    let whole = whole.unwrap();
    assert_eq!(whole.ranking()[0].speaker(), "john");
    assert_eq!(listener.recent(15.0).unwrap(), whole);
    assert_eq!(listener.finish().unwrap(), whole);
}

#[test]
fn it_starts_with_nobody_and_takes_a_changed_gallery_on_another_thread() {
    let speech = samples("test/linda").repeat(3);
    for recognizer in RECOGNIZERS {
        let mut listener = stored(recognizer).empty().listen(RATE).unwrap();
        listener.push(&speech).unwrap();
        assert_eq!(listener.so_far().unwrap().decision(), Decision::Unknown);

        let mut gallery = stored(recognizer);
        gallery
            .enroll("lin", &listener.recent_audio(4.0).unwrap())
            .unwrap();
        let expected = identify(&gallery, &speech);
        let worker = std::thread::spawn(move || {
            listener.set_gallery(&gallery).unwrap();
            listener.finish().unwrap()
        });
        assert_eq!(worker.join().unwrap(), expected, "{recognizer}");
    }
}

#[test]
fn a_papers_scores_for_old_speakers_are_not_given_to_new_ones() {
    let mut gallery = stored("gmm-ubm");
    let mut listener = gallery.listen(RATE).unwrap();
    listener.push(&samples("test/linda").repeat(12)).unwrap();
    gallery.rename("linda", "ann").unwrap();
    listener.set_gallery(&gallery).unwrap();
    assert_eq!(listener.finish().unwrap().ranking()[0].speaker(), "ann");
}

#[test]
#[cfg(feature = "pretrained")]
fn each_turn_comes_within_seven_tenths_of_a_second_of_its_pause() {
    let names = ["john", "linda", "stranger", "john"];
    for (rate, channels) in [(8_000, 2), (16_000, 1), (44_100, 2)] {
        let mut listener = pretrained_pair().listen(rate).unwrap();
        let mut found = Vec::new();
        for name in names {
            let mut clip = samples(&format!("test/{name}"));
            let end = clip.iter().rposition(|sample| sample.abs() > 0.01).unwrap();
            clip.truncate(end);
            clip.resize(end + 7 * SECOND / 10, 0.0);
            let clip = resample(&clip, RATE, rate).unwrap();
            let frames: Vec<_> = clip.iter().flat_map(|&it| vec![it; channels]).collect();
            for buffer in frames.chunks(100 * channels) {
                listener.push_interleaved(buffer, channels).unwrap();
            }
            let turns: Vec<_> = std::iter::from_fn(|| listener.next_turn()).collect();
            let heard: f64 = turns
                .iter()
                .map(|it| it.seconds().end - it.seconds().start)
                .sum();
            assert!(
                heard > 0.85 * end as f64 / f64::from(RATE),
                "{rate}: {turns:?}"
            );
            found.push((turns[0].speaker().map(str::to_owned), turns[0].voice()));
            listener.end_turn().unwrap();
            assert_eq!(listener.next_turn(), None);
        }
        if rate >= RATE {
            let name = |name: &str| (name != "stranger").then(|| name.to_owned());
            assert!(
                found.iter().map(|it| it.0.clone()).eq(names.map(name)),
                "{found:?}"
            );
            assert_eq!([found[0].1, found[1].1, found[3].1], [1, 2, 1]);
        }
    }
}
