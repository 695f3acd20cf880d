//! `export` and `import`.

use crate::support::*;

#[test]
fn exports_and_galleries_join_into_the_gallery_they_came_from() {
    let desk = Desk::with_team();
    assert_eq!(desk.json("export g john --out john")[0]["speaker"], "john");
    assert!(desk.read("john").len() < desk.read("g").len() / 20);
    desk.copy("g", "linda");
    desk.run("remove linda john").success();
    assert_eq!(desk.json("import new john linda").len(), 2);
    assert!(desk.read("new") == desk.read("g"));

    desk.run("import other john").success();
    let model = &desk.json("list g")[0]["model"];
    assert_eq!(&desk.json("list other")[0]["model"], model);
    assert!(stdout(&desk.run("list g")).contains(model.as_str().unwrap()));
}

#[test]
fn nothing_is_replaced_or_half_imported() {
    let desk = Desk::with_team();
    desk.run("export g john --out john").success();
    desk.run("enroll paper enroll --recipe clean-subband")
        .success();
    desk.run("enroll clash --speaker john test/john.flac")
        .success();
    desk.run("enroll fine --speaker cori test/stranger.flac")
        .success();
    let files = ["g", "john", "paper", "test/john.flac"];
    let before = files.map(|file| desk.read(file));
    for (line, expected) in [
        ("export g john --out g", "not replaced"),
        ("export g john --out paper", "not replaced"),
        ("export g john --out test/john.flac", "not replaced"),
        ("export g linda --out john", "\"john\", who would be lost"),
        ("export g ada --out ada", "no speaker named \"ada\""),
        ("import g fine paper", "paper: made with another model"),
        (
            "import g fine clash",
            "clash: a speaker named \"john\" is enrolled already",
        ),
        ("import g test/john.flac", "not a Sonoid export"),
        ("import john g", "and no gallery"),
        ("import new john paper", "john: made with another model"),
    ] {
        desk.refuses(line, expected);
    }
    assert!(files.map(|file| desk.read(file)) == before);
    assert!(!desk.path("ada").exists() && !desk.path("new").exists());
}
