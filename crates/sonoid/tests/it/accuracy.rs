//! What the embedded model must reach on real speech, measured as the `accuracy` example does.
//!
//! The limits on error and on people named are what it reaches, with a little slack for other
//! instruction sets. `docs/accuracy.md` has the figures.

#[path = "../../examples/accuracy/study/mod.rs"]
#[expect(dead_code, reason = "the example measures more")]
mod study;

use std::sync::LazyLock;

use sonoid::{Gallery, Result};
use study::{
    Answers,
    Condition::{Clean, Noise, Telephone},
    Decisions, Study,
};

use crate::common::{real_corpus, real_field};

static STUDY: LazyLock<Study> = LazyLock::new(|| {
    Study::open(
        Gallery::pretrained().unwrap(),
        &real_corpus(),
        &real_field(),
    )
    .unwrap()
});

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

fn assert_holds(rows: &[Decisions], least_named: f64, most_strangers: f64) {
    let strangers = || rows.iter().flat_map(|row| row.strangers);
    assert!(strangers().all(|rate| rate <= most_strangers), "{rows:.1?}");
    assert!(mean(strangers()) <= 2.0, "{rows:.1?}");
    let named = mean(rows.iter().flat_map(|row| row.named));
    assert!(named >= least_named, "{rows:.1?}");
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn people_of_every_kind_are_named_and_strangers_are_not() -> Result<()> {
    let decisions = |set| Ok(STUDY.answers(set)?.decisions());
    let rows: Vec<_> = STUDY.people.iter().map(decisions).collect::<Result<_>>()?;
    assert_holds(&rows, 77.0, 5.0);
    assert!(mean(rows.iter().map(|row| row.error)) <= 4.0, "{rows:.1?}");
    for (set, least_named) in STUDY.audiobooks.iter().zip([90.0, 60.0]) {
        assert_holds(&[decisions(set)?], least_named, 2.0);
    }
    Ok(())
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn sharing_the_enrolments_setting_does_not_let_strangers_in() -> Result<()> {
    let rows = STUDY.settings()?.into_iter().map(|(_, row)| row);
    assert_holds(&Vec::from_iter(rows), 85.0, 5.5);
    Ok(())
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn music_and_noise_neither_lend_nor_hide_a_voice() -> Result<()> {
    for (sounds, most_speech) in [(&STUDY.music, 10.0), (&STUDY.noises, 25.0)] {
        let rates = STUDY.sound_rates(sounds)?;
        assert!(rates.taken_for_speech <= most_speech, "{rates:.1?}");
        assert!(rates.strangers_after_it <= 5.0, "{rates:.1?}");
        assert!(rates.named_after_it >= 80.0, "{rates:.1?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn readers_are_ranked_first_in_noise_and_on_the_telephone() -> Result<()> {
    let gallery = STUDY.audiobooks[0].enrollment.enroll_in(&STUDY.empty)?;
    let mut errors = Vec::new();
    for (set, (most_telephone_error, least_named)) in
        STUDY.audiobooks.iter().zip([(6.5, 50.0), (24.5, 24.0)])
    {
        let error = |condition| -> Result<_> {
            Ok(Answers::new(&gallery, &set.test.under(condition)?)?.error())
        };
        for condition in [Clean, Noise(&STUDY.noises, 10.0), Noise(&STUDY.noises, 0.0)] {
            errors.push(error(condition)?);
        }
        let calls = Answers::new(&gallery, &set.test.under(Telephone)?)?;
        let (on_the_telephone, named) = (calls.error(), calls.named(50));
        assert!(
            on_the_telephone <= most_telephone_error && named >= least_named,
            "{on_the_telephone}, {named}"
        );
    }
    assert!(mean(errors.clone()) <= 10.9, "{errors:.1?}");
    Ok(())
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn strangers_stay_out_however_long_they_speak() -> Result<()> {
    for rates in STUDY.most_strangers_named(&[Clean, Noise(&STUDY.noises, 5.0), Telephone])? {
        assert!(
            rates.iter().all(|&rate| rate <= 5.0) && rates[0] <= 1.0,
            "{rates:.1?}"
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn embeddings_and_pairs_hold_on_people_of_every_kind() -> Result<()> {
    let (mut scores, mut embeddings) = (0.0, 0.0);
    for set in &STUDY.people {
        scores += STUDY.answers(set)?.equal_error_rate()?;
        embeddings += STUDY.embedding_error(set)?;
        let [same, different] = STUDY.pairs_accepted(set)?;
        assert!(
            same > 10.0 * different && different <= 5.0,
            "{}: {same}, {different}",
            set.name
        );
    }
    assert!(embeddings <= 1.55 * scores, "{embeddings} against {scores}");
    Ok(())
}
