use approx::assert_relative_eq;
use sonoid::ndarray::{Array3, array};
use sonoid::papers::{MultiSnr, MultiSnrRecipe, Rule, features};
use sonoid::scoring::FrameNormalization;
use sonoid::{Gallery, Identification, IdentifyOptions, Recognizer, ScoreRule};

use super::*;

fn rules() -> [Rule; 4] {
    [
        Rule::Sum,
        Rule::Blocks { frames: 7 },
        Rule::BestPath { switch_cost: 2.0 },
        FrameNormalization::default().into(),
    ]
}

#[test]
fn rules_match_a_hand_worked_case() {
    // Two bands of two frames, two levels and three speakers.
    let low = array![
        [[-1., -4., -9.], [-5., -2., -9.]],
        [[-8., -4., -9.], [-2., -2., -9.]]
    ];
    let high = Array3::from_shape_fn((2, 2, 3), |(_, level, speaker)| -((level + speaker) as f32));
    let totals = |rule: Rule| {
        let mut tally = rule.tally(&[1.0, 0.5], 2, 3).unwrap();
        assert!(tally.fork().push(&[low.view()]).is_err());
        tally.push(&[low.view(), high.view()]).unwrap();
        tally.totals().unwrap().to_vec()
    };
    assert_eq!(totals(Rule::Sum), [-7.0, -5.0, -20.0]);
    assert_eq!(totals(Rule::Blocks { frames: 1 }), [-3.0, -5.0, -20.0]);
    assert_eq!(
        totals(Rule::BestPath { switch_cost: 1.5 }),
        [-4.5, -5.0, -20.0]
    );
    // The frames join to [-1, -2.5, -10] and [-2, -2.5, -10], so the middle p is 5/6, then 15/16.
    let unsmoothed = FrameNormalization {
        smoothing: 0.0,
        ..Default::default()
    };
    let expected = [1.0, 5.0 / 11.0 + 15.0 / 31.0, 0.0];
    assert_relative_eq!(
        &totals(unsmoothed.into())[..],
        &expected[..],
        epsilon = 1e-6
    );
}

#[test]
fn a_score_is_the_mean_over_frames_of_the_papers_formula() {
    let clip = audio(&samples("test/john"));
    let mut recipe = small_ubm_recipe();
    recipe.top = recipe.training.components;
    let ubm = GmmUbm::train(&recipe, &corpus(), Progress::SILENT).unwrap();
    let voiceprint = ubm
        .enroll(None, corpus().speakers().next().unwrap().1)
        .unwrap();
    let frames = &features(ubm.front_end(), &clip).unwrap()[0];
    let ratio = ubm.adapt(&voiceprint).unwrap()[0]
        .log_densities(frames.view())
        .unwrap()
        - ubm.background()[0].log_densities(frames.view()).unwrap();
    let result = enrolled(ubm).identify(&clip).unwrap();
    assert_relative_eq!(
        result.ranking()[0].score(),
        ratio.mean().unwrap(),
        epsilon = 1e-3
    );
}

#[test]
fn every_rule_names_the_speaker_and_noise_is_met_by_the_noisy_levels() {
    use rand::SeedableRng;
    use sonoid::dsp::augment::{mix, white_noise};

    let multi = enrolled(subband());
    let clean = enrolled(MultiSnr::new(&MultiSnrRecipe::clean_subband()).unwrap());
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(3);
    for name in ["john", "linda"] {
        let speech = samples(&format!("test/{name}"));
        let noisy = mix(
            &speech,
            &white_noise(speech.len(), &mut random).unwrap(),
            5.0,
        )
        .unwrap();
        for rule in rules() {
            let result = multi.identify_with(&audio(&noisy), IdentifyOptions::default().rule(rule));
            assert_eq!(result.unwrap().decision().speaker(), Some(name), "{rule:?}");
        }
        let best = |gallery: &Gallery<MultiSnr>| identify(gallery, &noisy).ranking()[0].score();
        assert!(best(&multi) > best(&clean) + 0.5);
    }
}

#[test]
fn buffers_equal_the_whole_across_pieces_and_asking_changes_nothing() {
    let gallery = enrolled(subband());
    let long: Vec<_> = samples("test/john")
        .into_iter()
        .cycle()
        .take(45 * SECOND)
        .collect();
    for rule in rules() {
        let options = IdentifyOptions::default().rule(rule);
        let mut listener = gallery.listen_with(crate::common::RATE, &options).unwrap();
        for (index, buffer) in long.chunks(4999).enumerate() {
            listener.push(buffer).unwrap();
            if index % 135 == 0 {
                listener.so_far().unwrap();
            }
        }
        let whole = gallery.identify_with(&audio(&long), &options).unwrap();
        assert_eq!(listener.finish().unwrap().ranking(), whole.ranking());
        assert!(whole.speech_seconds() > 30.0, "{whole:?}");
    }
}

#[test]
fn silence_gain_and_offset_change_neither_the_speaker_nor_the_speech() {
    fn check<R: Recognizer>(gallery: Gallery<R>) {
        for name in ["john", "linda"] {
            let clip = samples(&format!("test/{name}"));
            let pad =
                |clip: &[f32]| [&vec![0.0; 5 * SECOND + 37], clip, &vec![0.0; 5 * SECOND]].concat();
            let quiet: Vec<_> = clip.iter().map(|x| x * 0.03).collect();
            let offset: Vec<_> = clip.iter().map(|x| x + 0.2).collect();
            let margin =
                |result: &Identification| result.ranking()[0].score() - result.ranking()[1].score();
            let plain = identify(&gallery, &clip);
            for changed in [pad(&clip), quiet, pad(&offset), offset] {
                let result = identify(&gallery, &changed);
                assert_eq!(result.decision().speaker(), Some(name));
                assert_relative_eq!(
                    result.speech_seconds(),
                    plain.speech_seconds(),
                    max_relative = 0.1
                );
                assert_relative_eq!(margin(&result), margin(&plain), max_relative = 0.1);
            }
        }
    }
    check(enrolled(subband()));
    check(enrolled(small_ubm()));
}
