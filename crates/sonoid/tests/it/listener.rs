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
