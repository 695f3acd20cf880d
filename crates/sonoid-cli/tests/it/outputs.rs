//! No output destroys what is not an earlier output.

use std::fs;

use crate::support::{Desk, svg_texts};

const WRITERS: [&str; 6] = [
    "evaluate g enroll --scores",
    "timeline g test/john.flac --plot",
    "embed test/john.flac --out",
    "export g john --out",
    "train --force --recipe gmm-ubm",
    "enroll",
];

/// The command line that writes to `file`.
fn line(writer: &str, file: &str) -> String {
    let takes_folder = !writer.contains(" g ") && !writer.starts_with("embed");
    format!(
        "{writer} {file} {}",
        if takes_folder { "enroll" } else { "" }
    )
}

#[test]
fn galleries_recordings_and_other_files_survive_by_any_path() {
    let desk = Desk::with_team();
    desk.write("notes.csv", "name,room\nada,4\n");
    for victim in ["g", "test/john.flac", "enroll/linda/1.flac", "notes.csv"] {
        let before = desk.read(victim);
        fs::hard_link(desk.path(victim), desk.path("hard")).unwrap();
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut paths = vec![victim.into(), format!("test/../{victim}"), "hard".into()];
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(victim, desk.path("soft")).unwrap();
            paths.push("soft".into());
        }
        // The last two write galleries.
        let writers = &WRITERS[..if victim == "g" { 4 } else { 6 }];
        for path in &paths {
            for writer in writers {
                desk.refuses(&line(writer, path), path);
                assert!(desk.read(path) == before, "{writer} {path}");
            }
        }
        for link in &paths[2..] {
            fs::remove_file(desk.path(link)).unwrap();
        }
    }

    desk.copy("g", "plots/error.svg");
    desk.run("evaluate g enroll --plot plots").code(2);
    assert!(desk.read("plots/error.svg") == desk.read("g"));
}

#[test]
fn an_output_replaces_an_empty_file_and_itself_unless_that_is_read_only() {
    let desk = Desk::with_team();
    for (index, writer) in WRITERS[..4].iter().enumerate() {
        let file = &format!("out{index}");
        desk.write(file, "");
        desk.run(&line(writer, file)).success();
        let first = desk.read(file);
        desk.run(&line(writer, file)).success();
        assert!(!first.is_empty() && desk.read(file) == first, "{writer}");

        let mut permissions = fs::metadata(desk.path(file)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(desk.path(file), permissions).unwrap();
        desk.refuses(&line(writer, file), "read-only");
    }
    assert!(svg_texts(&desk.text("out1")).contains(&"john (1)".into()));
}

#[test]
fn a_failed_evaluation_leaves_the_earlier_scores() {
    let desk = Desk::with_team();
    desk.run("evaluate g enroll --scores out/s.csv --plot out")
        .success();
    let files = || fs::read_dir(desk.path("out")).unwrap().count();
    let before = (desk.read("out/s.csv"), files());
    desk.write("enroll/linda/9.flac", "not audio");
    desk.refuses("evaluate g enroll --scores out/s.csv", "9.flac");
    assert!((desk.read("out/s.csv"), files()) == before);
}

#[cfg(unix)]
#[test]
fn scores_can_go_down_a_pipe() {
    let run = Desk::with_team().run("evaluate g enroll --scores /dev/stdout");
    assert!(crate::support::stdout(&run.success()).starts_with("snr_db,file,"));
}
