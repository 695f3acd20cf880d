//! Awkward names and paths stay text, and stay apart, in every output.

use crate::support::{Desk, json, stderr, stdout, svg_texts};

const NAME: &str = "Zoë \"李\", <b>&amp; 5%";

/// John is called "unknown", and linda is called [`NAME`].
fn desk() -> Desk {
    let desk = Desk::with_team();
    desk.run("rename g john unknown").success();
    desk.run_with("rename g linda", &[NAME]).success();
    desk
}

#[test]
fn in_identify_and_list() {
    let desk = desk();
    assert_eq!(desk.speakers(), [NAME, "unknown"]);
    let lines = desk.json("identify g test");
    assert_eq!(
        [&lines[0]["speaker"], &lines[1]["speaker"]],
        ["unknown", NAME]
    );
    assert!(lines[2]["speaker"].is_null());

    let table = stdout(&desk.run("identify g test").success());
    let cells = |line| {
        str::split(line, "  ")
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
    };
    let column = table.lines().map(|line| cells(line).nth(1).unwrap());
    assert_eq!(
        Vec::from_iter(column),
        ["SPEAKER", "\"unknown\"", NAME, "unknown"]
    );
}

#[test]
fn in_a_timeline() {
    let desk = desk();
    desk.copy("conversation.ogg", "our talk.ogg");
    let run = desk.run_with("timeline g --rttm --plot turns.svg", &["our talk.ogg"]);
    let rttm = stdout(&run.success());
    let lines: Vec<Vec<_>> = rttm.lines().map(|line| line.split(' ').collect()).collect();
    assert!(
        lines
            .iter()
            .all(|fields| fields.len() == 10 && fields[1] == "our%20talk")
    );
    let expected = [
        "Zoë%20%22李%22,%20%3Cb>&amp%3B%205%25",
        "%75nknown",
        "unknown-3",
    ];
    assert_eq!([lines[0][7], lines[1][7], lines[2][7]], expected);
    let texts = svg_texts(&desk.text("turns.svg"));
    assert!(
        [&format!("{NAME} (1)"), "\"unknown\" (2)", "unknown-3"]
            .iter()
            .all(|&name| texts.contains(&name.into()))
    );
}

#[test]
fn in_an_evaluation() {
    let desk = desk();
    desk.copy("test/linda.flac", format!("clips/{NAME}/a\tb,\n.flac"));
    let result = &desk.json("evaluate g clips --scores scores.csv --plot .")[0];
    assert_eq!(result["confusions"][0]["ranked_first"], NAME);
    let mut reader = csv::Reader::from_path(desk.path("scores.csv")).unwrap();
    let row = reader.records().next().unwrap().unwrap();
    assert!(row[1].ends_with(r#"/a\tb,\n.flac""#), "{row:?}");
    assert_eq!([&row[2], &row[3]], [NAME, NAME]);
    assert!(svg_texts(&desk.text("confusion.svg")).contains(&format!("{NAME} (1)")));
}

#[test]
fn a_spreadsheet_finds_no_formula_in_the_scores() {
    let desk = Desk::with_team();
    for name in ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "'t Hooft"] {
        let desk_name = desk.speakers().into_iter().find(|it| it != "linda");
        desk.run_with("rename g --", &[&desk_name.unwrap(), name])
            .success();
        let folder = format!("={name}");
        desk.copy("test/john.flac", format!("{folder}/{name}/a.flac"));
        desk.run_with("evaluate g --scores s.csv", &[&folder])
            .success();
        let mut reader = csv::Reader::from_path(desk.path("s.csv")).unwrap();
        let rows = Vec::from_iter(reader.records().map(Result::unwrap));
        let (quoted, first) = (&*format!("'{name}"), &rows[0]);
        assert!(first[1].starts_with("'="), "{first:?}");
        assert_eq!([&first[2], &first[3], &first[4]], [quoted, quoted, "1"]);
        assert_eq!(&rows[1][3], "linda");
        rows[1][5].parse::<f32>().expect("a score stays a number");
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let desk = Desk::with_team();
    desk.copy("test/john.flac", "odd/a\n\x1b[2J.flac");
    desk.write("odd/b\n\x1b[2J.flac", "not audio");
    let run = desk.run("identify g odd").code(2);
    assert!(stdout(&run).contains(r#""odd/a\n\u{1b}[2J.flac""#));
    assert!(stderr(&run).starts_with(r"error: odd/b\n\u{1b}[2J.flac: "));
    assert_eq!(
        json(&desk.run("identify g odd --json"))[0]["file"],
        "odd/a\n\x1b[2J.flac"
    );
    for name in ["", " ", "a\nb"] {
        let run = desk.run_with("rename g john", &[name]).code(2);
        assert!(stderr(&run).contains("cannot be a speaker's name"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn paths_that_are_not_unicode() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let desk = Desk::with_team();
    let files = [b"caf\xe8", b"caf\xe9"].map(|bytes| OsStr::from_bytes(bytes));
    files
        .iter()
        .for_each(|file| desk.copy("test/john.flac", file));
    let table = stdout(&desk.run_with("identify g", &files).success());
    assert!(table.contains(r#""caf\xe8""#) && table.contains(r#""caf\xe9""#));
    let lines = json(&desk.run_with("identify g --json", &files).success());
    assert_eq!(lines[1]["file"], "caf\u{fffd}");
    assert_eq!(lines[1]["file_bytes"], serde_json::json!(b"caf\xe9"));
    let rttm = stdout(&desk.run_with("timeline g --rttm", &files[..1]).success());
    assert!(rttm.starts_with("SPEAKER caf%E8 1 "));
}
