//! `--model`, with the tiny models of sonoid-onnx and with a real one.

use crate::support::Desk;

/// With the tiny models as `a.onnx` and `b.onnx`.
fn desk() -> Desk {
    let desk = Desk::new();
    for (name, file) in [("a.onnx", "wespeaker"), ("b.onnx", "3d-speaker")] {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../sonoid-onnx/tests/data");
        desk.copy(&format!("{folder}/{file}.onnx"), name);
    }
    desk
}

/// A gallery of `a.onnx` with john and linda, which every later release must open.
const STORED: &[u8] = include_bytes!("../../../sonoid/tests/galleries/v2/onnx.sonoid");

#[cfg(not(feature = "onnx"))]
#[test]
fn a_build_without_the_feature_says_what_it_lacks() {
    let desk = desk();
    desk.refuses("enroll g enroll --model a.onnx", "--features onnx");
    desk.refuses("train g enroll --model a.onnx", "--features onnx");
    desk.write("g", STORED);
    for line in ["list g", "identify g test", "enroll g enroll"] {
        desk.refuses(line, "built with the feature `onnx`");
    }
    assert_eq!(desk.read("g"), STORED);
}

#[cfg(feature = "onnx")]
mod with_the_feature {
    use std::{env, path::PathBuf};

    use sonoid::dsp::augment::change_speed;

    use super::*;
    use crate::support::{json, stderr, stdout, wav};

    #[test]
    fn enrolling_ranks_at_once_and_says_that_it_is_closed_set() {
        let desk = desk();
        let run = desk
            .run("enroll g enroll --model a.onnx --threads 1")
            .success();
        assert!(stderr(&run).contains("closed-set"));
        assert!(stdout(&desk.run("list g").success()).contains("onnx recipe, closed-set"));
        desk.refuses("verify g john test/john.flac", "sonoid train");
        desk.refuses("enroll g enroll --model b.onnx", "has another model");
        desk.refuses(
            "enroll h enroll --model test/john.flac",
            "test/john.flac: not a usable",
        );
        desk.run("enroll h enroll --model a.onnx --threads 3")
            .success();
        assert_eq!(desk.read("g"), desk.read("h"));

        std::fs::remove_file(desk.path("a.onnx")).unwrap();
        desk.write("stored", STORED);
        for name in ["john", "linda"] {
            let [new, old] = ["g", "stored"].map(|it| {
                desk.json(&format!("identify {it} test/{name}.flac"))
                    .remove(0)
            });
            assert_eq!(
                [&new["decision"], &new["speaker"], &old["speaker"]],
                ["closed-set", name, name]
            );
        }
    }

    #[test]
    fn training_gives_all_that_an_open_set_gallery_has() {
        let desk = desk();
        desk.refuses("train g enroll --model a.onnx", "found 2, but at least 20");
        for (name, step) in ["john", "linda"]
            .into_iter()
            .flat_map(|it| (0..10).map(move |step| (it, step)))
        {
            let speed = [0.68, 1.1][step / 5] + 0.05 * (step % 5) as f32;
            let voice = change_speed(&desk.samples(&format!("enroll/{name}/1.flac")), speed);
            desk.write(
                format!("crowd/{name}-{step}/1.wav"),
                wav(&voice.unwrap(), 1),
            );
        }
        assert_eq!(
            desk.json("train g crowd --model a.onnx")[0]["open_set"],
            true
        );
        assert!(
            !stderr(&desk.run("enroll g enroll --model a.onnx").success()).contains("closed-set")
        );

        assert_eq!(
            desk.json("identify g test/john.flac")[0]["ranking"][0]["speaker"],
            "john"
        );
        desk.run("verify g john enroll/john/2.flac --false-accept 0.5")
            .success();
        desk.run("verify g linda test/john.flac").code(1);
        desk.run("compare test/john.flac test/linda.flac --gallery g")
            .code(1);
        let embedding = &desk.json("embed test/john.flac --gallery g")[0]["embedding"];
        assert_eq!(embedding.as_array().unwrap().len(), 24);
        assert!(desk.json("timeline g conversation.ogg").len() > 1);
        assert!(desk.json("listen g conversation.ogg").len() > 1);

        let before = desk.json("identify g test");
        for line in ["export g john --out john", "remove g john", "import g john"] {
            desk.run(line).success();
        }
        assert_eq!(desk.json("identify g test"), before);
    }

    #[test]
    #[ignore = "needs SONOID_FIELD, and CAM++ as SONOID_MODEL"]
    fn a_real_model_ranks_every_child_first() {
        let path = |variable| PathBuf::from(env::var_os(variable).expect(variable));
        let (desk, children) = (Desk::new(), path("SONOID_FIELD").join("people/children"));
        desk.run_with(
            "enroll g --model",
            &[path("SONOID_MODEL"), children.join("enroll")],
        )
        .success();
        let lines = json(
            &desk
                .run_with("identify g --json", &[children.join("test")])
                .success(),
        );
        assert_eq!(lines.len(), 135);
        for line in lines {
            let file = PathBuf::from(line["file"].as_str().unwrap());
            assert!(
                file.parent()
                    .unwrap()
                    .ends_with(line["speaker"].as_str().unwrap()),
                "{line}"
            );
        }
    }
}
