//! A gallery file is never lost, torn or exposed.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use assert_cmd::Command;

use crate::support::{Desk, PROGRAM, stderr, wav};

const ENROLL: &str = "enroll g test/stranger.flac --range 0-1 --speaker";
const DRAFT: &str = ".g.tmp";

fn start(desk: &Desk, line: &str) -> Child {
    let mut process = desk.process(line);
    process
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn wait_for_draft(desk: &Desk, child: &mut Child) {
    while !desk.path(DRAFT).exists() && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_micros(50));
    }
}

#[test]
fn a_hundred_kills_leave_the_old_gallery_or_the_new() {
    let desk = Desk::with_team();
    let old = desk.read("g");
    let mut interrupted_saves = 0;
    for line in [&format!("{ENROLL} cori"), "remove g john"] {
        desk.write("g", &old);
        _ = fs::remove_file(desk.path(DRAFT));
        let (began, mut child) = (Instant::now(), start(&desk, line));
        wait_for_draft(&desk, &mut child);
        let work = began.elapsed();
        assert!(child.wait().unwrap().success());
        let (save, new) = (began.elapsed() - work, desk.read("g"));
        assert!(new != old);

        desk.write("g", &old);
        for kill in 0..50 {
            _ = fs::remove_file(desk.path(DRAFT));
            let mut child = start(&desk, line);
            if kill < 10 {
                thread::sleep(work * kill / 10);
            } else {
                wait_for_draft(&desk, &mut child);
                thread::sleep(save * (kill - 10).pow(2) / 1_500);
            }
            child.kill().unwrap();
            child.wait().unwrap();
            interrupted_saves += usize::from(desk.path(DRAFT).exists());
            let found = desk.read("g");
            if found != old {
                assert!(found == new, "{line}: kill {kill}");
                desk.write("g", &old);
            }
        }
    }
    assert!(interrupted_saves > 0, "no kill fell within a save");
}

#[test]
fn a_full_disk_leaves_the_old_gallery() {
    let desk = Desk::with_team();
    let old = desk.read("g");
    // Past the limit, a write kills the process, or fails if that signal is ignored.
    for (trap, status) in [("", None), ("trap '' XFSZ;", Some(2))] {
        let script = format!("{trap} ulimit -c 0; ulimit -f 100; exec \"$0\" remove g john");
        let mut shell = Command::new("sh");
        let run = shell
            .current_dir(desk.path(""))
            .args(["-c", &script, PROGRAM])
            .assert();
        assert_eq!(run.get_output().status.code(), status, "{}", stderr(&run));
        assert!(desk.read("g") == old);
    }
    assert!(!desk.path(DRAFT).exists());
}

#[test]
fn one_bad_file_among_ten_changes_nothing() {
    let desk = Desk::with_team();
    let old = desk.read("g");
    let samples = desk.samples("test/stranger.flac");
    for index in 0..10 {
        let mut samples = samples[..24_000].to_vec();
        samples[100] = if index == 6 { f32::NAN } else { 0.0 };
        desk.write(format!("new/{}/{index}.wav", index / 4), wav(&samples, 1));
    }
    for line in [
        "enroll g new",
        "enroll g --speaker john new",
        "enroll fresh new",
    ] {
        desk.refuses(line, "new/1/6.wav: sample 100");
    }
    assert!(desk.read("g") == old && !desk.path("fresh").exists());
}

#[test]
fn writers_at_once_lose_no_speaker() {
    let desk = Desk::new();
    let names = ["a", "b", "c", "d", "e", "f"];
    for mut child in names.map(|name| start(&desk, &format!("{ENROLL} {name}"))) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(desk.speakers(), names);
}

#[test]
fn train_keeps_a_gallery_that_appears_while_it_works() {
    let desk = Desk::with_team();
    let mut recipe = desk.json("recipe gmm-ubm").remove(0);
    recipe["gmm-ubm"]["training"]["components"] = 4.into();
    // The recipe comes through a named pipe, which opens once the first check has passed.
    Command::new("mkfifo")
        .arg(desk.path("pipe"))
        .assert()
        .success();
    let mut child = start(&desk, "train late enroll --recipe pipe");
    let pipe = fs::File::create(desk.path("pipe")).unwrap();
    desk.copy("g", "late");
    serde_json::to_writer(pipe, &recipe).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(desk.read("late") == desk.read("g"));
}

#[test]
fn a_new_file_is_private_and_an_old_one_keeps_its_mode() {
    let desk = Desk::new();
    let mode = || fs::metadata(desk.path("g")).unwrap().permissions().mode() & 0o777;
    desk.run_with(ENROLL, &["cori"]).success();
    assert_eq!(mode(), 0o600);
    fs::set_permissions(desk.path("g"), Permissions::from_mode(0o664)).unwrap();
    desk.run("rename g cori ada").success();
    assert_eq!(mode(), 0o664);
}

#[test]
fn a_removed_speaker_leaves_no_bytes_in_the_folder() {
    let desk = Desk::with_team();
    desk.copy("g", "home/g");
    desk.run("enroll home/g --speaker cori test/stranger.flac")
        .success();
    // As a killed writer leaves it.
    desk.copy("home/g", format!("home/{DRAFT}"));
    desk.run("remove home/g cori").success();
    let files = fs::read_dir(desk.path("home")).unwrap();
    let everything = files.flat_map(|file| desk.read(file.unwrap().path()));
    assert!(everything.eq(desk.read("g")));
}

#[test]
fn unusable_files_are_told_apart_and_left_alone() {
    let desk = Desk::with_team();
    let good = desk.read("g");
    let mut damaged = good.clone();
    damaged[good.len() / 2] ^= 1;
    let mut newer = good.clone();
    let key = br#"version\":2"#;
    let place = good
        .windows(key.len())
        .position(|bytes| bytes == key)
        .unwrap();
    newer[place + key.len() - 1] = b'9';
    for (bytes, expected) in [
        (damaged, "damaged"),
        (good[..good.len() / 2].to_vec(), "cut off"),
        (desk.read("test/john.flac"), "not a Sonoid gallery"),
        (newer, "version 9, which is newer"),
    ] {
        desk.write("g", &bytes);
        for line in [
            "list g",
            "identify g test",
            "enroll g enroll",
            "remove g john",
        ] {
            desk.refuses(line, expected);
        }
        assert!(desk.read("g") == bytes);
    }
}

#[test]
fn a_gallery_of_the_first_release_is_told_that_enrolling_afresh_brings_more() {
    let desk = Desk::with_team();
    desk.run("list g").success().stderr("");
    let old = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../sonoid/tests/galleries/v1/robust.sonoid"
    );
    desk.write("old", std::fs::read(old).unwrap());
    desk.run("rename old john jack").success();
    assert!(stderr(&desk.run("list old").success()).contains("enrolling afresh"));
}
