//! What the embedded model must reach on real speech, measured as the `accuracy` example does.

#[path = "../../examples/accuracy/study.rs"]
#[expect(dead_code, reason = "the example measures more")]
mod study;

use sonoid::{Gallery, Result};
use study::{
    Clips,
    Condition::{Clean, Noise, OneNoise, OneRoom, Telephone},
    SIZES, leaks,
};

use crate::common::real_corpus;

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn enrolled_speakers_are_ranked_first_and_named() -> Result<()> {
    let root = real_corpus();
    let gallery = Clips::open(&root.join("enroll"))?.enroll_in(&Gallery::pretrained()?)?;
    let mut errors = Vec::new();
    for (test, least_named, most_telephone_error) in [
        ("test-same", [95.0, 83.0, 45.0], 4.0),
        ("test-cross", [70.0, 50.0, 20.0], 27.0),
    ] {
        let clips = Clips::open(&root.join(test))?;
        for (condition, least) in [Clean, Noise(10.0), Noise(0.0)]
            .into_iter()
            .zip(least_named)
        {
            let answers = clips.under(condition, &root)?.identify(&gallery)?;
            errors.push(answers.error(50));
            let named = answers.named_rightly(50);
            assert!(named >= least, "{test}, {condition:?}: {named}");
        }
        let error = clips.under(Telephone, &root)?.identify(&gallery)?.error(50);
        assert!(error <= most_telephone_error, "{test}: {error}");
    }
    assert!(errors.iter().sum::<f64>() / 6.0 <= 10.5, "{errors:?}");
    Ok(())
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn strangers_stay_out_in_every_condition() -> Result<()> {
    let root = real_corpus();
    let (enrolment, strangers) = (
        Clips::open(&root.join("enroll"))?,
        Clips::open(&root.join("strangers"))?,
    );
    for leak in leaks(&Gallery::pretrained()?, &enrolment, &strangers, &root)? {
        assert!(
            leak.named.iter().all(|&named| named <= 5.0) && leak.named[0] <= 1.0,
            "{leak:?}"
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn sharing_the_enrolments_room_or_noise_does_not_let_strangers_in() -> Result<()> {
    let root = real_corpus();
    for setting in [OneRoom, OneNoise] {
        let clips = |name| Clips::open(&root.join(name))?.under(setting, &root);
        let answers =
            clips("strangers")?.identify(&clips("enroll")?.enroll_in(&Gallery::pretrained()?)?)?;
        let named = SIZES.map(|size| answers.strangers_named(size));
        assert!(
            named.iter().all(|&named| named <= 5.0),
            "{setting:?}: {named:?}"
        );
    }
    Ok(())
}
