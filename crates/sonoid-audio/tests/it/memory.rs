use std::io::ErrorKind;
use std::sync::atomic::{AtomicUsize, Ordering};

use sonoid_audio::{Audio, Cause, Samples};

use crate::support::{refusal, samples, sweep};

#[test]
fn audio_crosses_threads() {
    fn shared<T: Send + Sync + Clone>(_: &T) {}
    fn sent<T: Send>(_: &T) {}
    let audio = Audio::new([0.0], 8000).unwrap();
    shared(&audio);
    sent(&audio.samples().unwrap());
}

#[test]
fn pieces_are_bounded_and_make_up_the_whole() {
    for length in [0, 1, 4096, 4097, 20_000] {
        let signal = sweep(length, 8000);
        let mut pass = Audio::new(&signal[..], 8000).unwrap().samples().unwrap();
        let mut all = Vec::new();
        while let Some(piece) = pass.next_piece().unwrap() {
            assert!((1..=Samples::MAX_PIECE).contains(&piece.len()));
            all.extend_from_slice(piece);
        }
        assert_eq!((all, pass.sample_rate()), (signal, 8000));
        assert!(pass.next_piece().unwrap().is_none());
    }
}

#[test]
fn integers_have_full_scale_at_32768() {
    let audio = Audio::interleaved(&[i16::MIN, 0, 16_384], 8000, 1).unwrap();
    assert_eq!(samples(&audio), [-1.0, 0.0, 0.5]);
}

#[test]
fn impossible_shapes_are_refused() {
    assert!(Audio::new([0.0], 0).is_err());
    assert!(Audio::interleaved(&[0.0], 8000, 0).is_err());
    let error = Audio::interleaved(&[0.0; 3], 8000, 2).unwrap_err();
    assert!(error.to_string().contains("3 samples do not divide into 2"));
}

#[test]
fn a_range_is_cut_to_the_sample() {
    let signal = sweep(24_000, 8000);
    let audio = Audio::new(&signal[..], 8000).unwrap();
    assert_eq!(
        samples(&audio.clone().range(0.25..2.0)),
        signal[2000..16_000]
    );
    assert_eq!(samples(&audio.range(2.5..f64::INFINITY)), signal[20_000..]);
}

#[test]
fn several_ranges_are_joined_in_order_and_overlaps_taken_once() {
    let signal = sweep(24_000, 8000);
    let audio = Audio::new(&signal[..], 8000).unwrap();
    let joined = audio.clone().ranges([2.5..9.0, 0.5..1.0, 0.25..0.75]);
    assert_eq!(
        samples(&joined),
        [&signal[2000..8000], &signal[20_000..]].concat()
    );

    let cause = refusal(&audio.clone().ranges([0.0..1.0, 2.0..3.5, 4.0..5.0]));
    assert!(
        matches!(cause, Cause::RangePastEnd { from: 4.0, .. }),
        "{cause}"
    );
    for ranges in [vec![], vec![0.0..2.0, 1.0..0.5]] {
        let cause = refusal(&audio.clone().ranges(ranges));
        assert!(matches!(cause, Cause::BadRange { .. }), "{cause}");
    }
    let limits = sonoid_audio::Limits {
        max_seconds: 1,
        ..Default::default()
    };
    let cause = refusal(&audio.limits(limits).ranges([0.0..0.75, 2.0..2.75]));
    assert!(matches!(cause, Cause::OverLimit { .. }), "{cause}");
}

#[test]
fn impossible_ranges_are_refused() {
    let audio = Audio::new(vec![0.0; 8000], 8000).unwrap();
    for range in [-1.0..1.0, 0.5..0.5, 0.6..0.5, f64::NAN..1.0, 0.0..f64::NAN] {
        assert!(matches!(
            refusal(&audio.clone().range(range)),
            Cause::BadRange { .. }
        ));
    }
    for range in [1.0..2.0, 1e300..f64::INFINITY] {
        let cause = refusal(&audio.clone().range(range));
        assert!(
            matches!(cause, Cause::RangePastEnd { seconds: 1.0, .. }),
            "{cause}"
        );
    }
}

#[test]
fn a_non_finite_sample_is_located() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut stereo = vec![0.1; 2 * 16_000];
        stereo[2 * 12_000 + 1] = bad;
        let audio = Audio::interleaved(&stereo, 8000, 2)
            .unwrap()
            .range(1.0..2.0);
        assert!(matches!(
            refusal(&audio),
            Cause::NonFinite {
                index: 12_000,
                seconds: 1.5
            }
        ));
        let mut pass = audio.samples().unwrap();
        assert!(pass.next_piece().is_err());
        assert!(pass.next_piece().unwrap().is_none());
        assert_eq!(samples(&audio.channel(1)), [0.1; 8000]);
    }
}

#[test]
fn reading_stops_when_it_is_told_to() {
    let asked = AtomicUsize::new(0);
    let audio = Audio::new([0.1; 50_000], 8000).unwrap();
    assert_eq!(samples(&audio.clone().stop_if(|| false)).len(), 50_000);
    let audio = audio.stop_if(move || asked.fetch_add(1, Ordering::Relaxed) > 2);
    assert!(matches!(refusal(&audio), Cause::Io(it) if it.kind() == ErrorKind::Interrupted));
}

#[cfg(feature = "decode")]
#[test]
fn bytes_can_be_read_again() {
    let path = "tests/data/sweep.aiff";
    let audio = Audio::from_bytes(std::fs::read(path).unwrap(), "bytes");
    for _ in 0..2 {
        assert_eq!(samples(&audio), samples(&Audio::open(path).unwrap()));
    }
}
