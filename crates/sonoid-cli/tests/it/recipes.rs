//! Recipes, and the galleries that are trained from them.

use serde_json::json;
use sonoid::dsp::augment::change_speed;

use crate::support::{Desk, stderr, stdout, wav};

#[test]
fn paper_recipes_are_closed_set_and_take_score_rules() {
    let desk = Desk::with_team();
    desk.refuses("enroll g enroll --recipe gmm", "another recipe (robust)");
    desk.refuses("identify g test --frame-norm", "only the paper recipes");

    let mut recipe = desk.json("recipe clean-subband").remove(0);
    recipe["multi-snr"]["snrs_db"] = json!([null, 10.0]);
    desk.write("plain.json", recipe.to_string());
    recipe["multi-snr"]["frame_normalization"]["offset"] = json!(8.0);
    desk.write("other.json", recipe.to_string());
    desk.run("enroll plain enroll --recipe plain.json")
        .success();
    desk.run("enroll other enroll --recipe other.json")
        .success();
    let score = |rest| {
        let line = desk
            .json(&format!("identify {rest} test/john.flac"))
            .remove(0);
        assert_eq!(
            [&line["decision"], &line["speaker"]],
            ["closed-set", "john"]
        );
        line["ranking"][0]["score"].as_f64().unwrap()
    };
    assert_eq!(score("plain"), score("other"));
    assert_ne!(score("plain --frame-norm"), score("other --frame-norm"));
    assert!(score("plain --block 1") > score("plain"));
    desk.refuses("identify plain test --block 0", "block length is 0");
    desk.refuses("verify plain john test/john.flac", "no background model");
}

#[test]
fn recipe_files_are_read_as_editors_save_them() {
    let desk = Desk::new();
    for preset in desk.json("recipe") {
        let name = preset["recipe"].as_str().unwrap();
        let printed = stdout(&desk.run_with("recipe", &[name]).success());
        let windows = format!("\u{feff}{}", printed.replace('\n', "\r\n"));
        let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.into_bytes(), wide] {
            desk.write("mine.json", bytes);
            desk.run("recipe mine.json")
                .success()
                .stdout(printed.clone());
        }
    }
    desk.write("mine.json", "{\"gmm-ubm\": {\n\"frontend\": 1}}");
    desk.refuses(
        "recipe mine.json",
        "mine.json: not a recipe: unknown field `frontend`",
    );
    desk.refuses("recipe mine.json", "at line 2");
}

#[test]
fn a_trained_gallery_is_closed_set_until_it_is_calibrated() {
    let desk = Desk::with_team();
    let mut recipe = desk.json("recipe gmm-ubm").remove(0);
    recipe["gmm-ubm"]["training"]["components"] = json!(8);
    desk.write("small.json", recipe.to_string());
    let before = desk.read("g");
    desk.refuses("train g enroll --recipe small.json", "--force");
    assert!(desk.read("g") == before);
    desk.run("train fresh enroll --recipe small.json").success();
    let run = desk
        .run("train g enroll --recipe small.json --force")
        .success();
    assert!(stderr(&run).contains("closed-set"));
    assert!(desk.speakers().is_empty() && desk.read("g") == desk.read("fresh"));

    desk.run("enroll g enroll").success();
    assert_eq!(
        desk.json("identify g test/john.flac")[0]["decision"],
        "closed-set"
    );
    desk.refuses("verify g john test/john.flac", "not calibrated");
    desk.refuses("calibrate g enroll", "too few voices");

    for name in ["john", "linda"] {
        let samples = desk.samples(&format!("test/{name}.flac"));
        for (index, clip) in samples.windows(12_000).step_by(3_000).take(10).enumerate() {
            desk.write(format!("clips/{name}/{index}.wav"), wav(clip, 1));
        }
    }
    let stranger = desk.samples("test/stranger.flac");
    for voice in 0..8 {
        let clip = change_speed(&stranger[..24_000], 0.8 + 0.05 * voice as f32).unwrap();
        desk.write(format!("clips/{voice}/1.wav"), wav(&clip, 1));
    }
    let report = &desk.json("calibrate g clips")[0];
    assert_eq!([&report["speakers"], &report["strangers"]], [2, 8]);
    assert!(stdout(&desk.run("list g")).contains("open-set"));
    assert_eq!(report["is_applied"], true);
    desk.refuses("calibrate g --undo", "no earlier calibration");

    let first = desk.read("g");
    desk.write("clips/john/again.flac", desk.read("enroll/john/1.flac"));
    let report = &desk.json("calibrate g clips")[0];
    assert!(
        report["warnings"]
            .to_string()
            .contains("again.flac: left out")
    );
    if report["is_applied"] == true {
        assert!(desk.read("g") != first);
        desk.run("calibrate g --undo").success();
    }
    assert!(desk.read("g") == first);
}
