//! `evaluate`: its figures, its scores file and its plots.

use serde_json::json;

use crate::support::{Desk, keys, stderr, stdout, svg_texts, wav};

/// Of john's three clips, one is really linda and one is silent.
fn desk() -> Desk {
    let desk = Desk::with_team();
    desk.copy("test/john.flac", "clips/john/1.flac");
    desk.copy("test/linda.flac", "clips/john/2.flac");
    desk.write("clips/john/3.wav", wav(&[0.0; 16_000], 1));
    desk.copy("test/linda.flac", "clips/linda/1.flac");
    desk.copy("test/stranger.flac", "others/cori/1.flac");
    desk
}

#[test]
fn figures_scores_and_plots_agree_with_the_clips() {
    let desk = desk();
    let line = "evaluate g clips --strangers others --noise conversation.ogg --snr -20,30";
    let results = desk.json(&format!("{line} --scores scores.csv --plot plots/new"));
    let snrs = results.iter().map(|result| &result["snr_db"]);
    assert_eq!(json!(Vec::from_iter(snrs)), json!([null, -20.0, 30.0]));
    let clean = &results[0];
    assert_eq!(
        keys(clean),
        "confusions detection error open_set snr_db threshold"
    );
    assert_eq!(keys(&clean["error"]), "count fraction high low trials");
    assert_eq!(
        keys(&clean["detection"]),
        "cllr det_points equal_error_rate min_detection_cost"
    );
    assert_eq!(clean["error"]["fraction"], 0.5);
    let outcomes = [
        "named_rightly",
        "named_wrongly",
        "missed",
        "strangers_named",
    ];
    assert_eq!(
        outcomes.map(|key| &clean["open_set"][key]["count"]),
        [2, 1, 1, 0]
    );

    let scores = desk.text("scores.csv").replace('\\', "/");
    assert_eq!(scores.lines().count(), 1 + 3 * (4 * 2 + 1));
    let best = &desk.json("identify g clips/john/1.flac")[0]["ranking"][0]["score"];
    let start = "snr_db,file,speaker,candidate,target,score\n,clips/john/1.flac,john,john,1,";
    assert!(scores.starts_with(&format!("{start}{best}\n")), "{scores}");
    assert!(
        scores.contains("\n30.0,clips/john/3.wav,john,,,\n"),
        "{scores}"
    );
    assert!(
        scores.contains("\n,others/cori/1.flac,cori,linda,0,"),
        "{scores}"
    );

    for (file, label) in [
        ("det", "False accepts (%)"),
        ("error", "Signal-to-noise ratio (dB)"),
        ("scores", "Score (log-likelihood ratio)"),
        ("confusion", "linda (2)"),
        ("confusion_-20dB", "Confusion matrix, -20 dB"),
    ] {
        let texts = svg_texts(&desk.text(&format!("plots/new/{file}.svg")));
        assert!(texts.contains(&label.into()), "{texts:?}");
    }
    let table = stdout(
        &desk
            .run("evaluate g clips --scores top.csv --top 1")
            .success(),
    );
    assert!(table.contains("50.0% (15.0 to 85.0)"), "{table}");
    assert_eq!(desk.text("top.csv").lines().count(), 1 + 4);
}

#[test]
fn one_speaker_gives_the_plots_that_it_can() {
    let desk = desk();
    desk.run("remove g john").success();
    desk.write("alone/linda/1.wav", wav(&[0.0; 16_000], 1));
    let run = desk.run("evaluate g alone --plot .").success();
    assert!(stderr(&run).contains("second speaker"));
    assert!(desk.path("confusion.svg").exists() && !desk.path("det.svg").exists());
}

#[test]
fn misplaced_speakers_and_half_given_noise_are_refused() {
    let desk = desk();
    desk.refuses("evaluate g others", "--strangers");
    desk.refuses(
        "evaluate g clips --strangers enroll",
        "a stranger's name is \"john\"",
    );
    desk.refuses("evaluate g clips --snr 0", "--noise");
    desk.refuses("evaluate g clips --noise conversation.ogg", "--snr");
    desk.refuses("evaluate g clips --scores nowhere/scores.csv", "nowhere");
}
