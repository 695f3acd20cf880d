use approx::assert_abs_diff_eq;
use sonoid_scoring::metrics::{DerOptions, DiarizationError};

type Turns = Vec<(f64, f64, u8)>;

#[test]
fn it_agrees_with_pyannote_metrics() {
    let cases = include_str!("../vectors/pyannote_der.json");
    let cases: Vec<(Turns, Turns, f64, bool, [f64; 5])> = serde_json::from_str(cases).unwrap();
    assert_eq!(cases.len(), 28);
    for (reference, found, collar_seconds, skips_overlap, expected) in cases {
        let turns = |turns: Turns| turns.into_iter().map(|(from, to, who)| (from..to, who));
        let mut options = DerOptions::default();
        (options.collar_seconds, options.skips_overlap) = (collar_seconds, skips_overlap);
        let it = DiarizationError::new(turns(reference), turns(found), options).unwrap();
        let parts = [it.speech, it.missed, it.false_alarm, it.confused, it.rate()];
        assert_abs_diff_eq!(parts[..], expected[..], epsilon = 1e-6);
    }
}

#[test]
fn labels_are_paired_for_the_best_total_and_recordings_add_up() {
    // Pairing the largest overlap first, a with 1, would leave 8 s confused.
    let reference = [(0.0..9.0, 'a'), (9.0..13.0, 'b')];
    let found = [(0.0..4.0, 2), (4.0..13.0, 1)];
    let error = DiarizationError::new(reference, found, DerOptions::default()).unwrap();
    assert_eq!(error.confused, 5.0);
    let both: DiarizationError = [error; 2].into_iter().sum();
    assert_eq!((both.speech, both.rate()), (26.0, 5.0 / 13.0));
}

#[test]
fn bad_times_are_refused() {
    for (start, end) in [(2.0, 1.0), (0.0, f64::NAN), (0.0, f64::INFINITY)] {
        let (good, bad) = ([(0.0..1.0, 0)], [(start..end, 0)]);
        assert!(DiarizationError::new(good.clone(), bad.clone(), DerOptions::default()).is_err());
        assert!(DiarizationError::new(bad, good, DerOptions::default()).is_err());
    }
}
