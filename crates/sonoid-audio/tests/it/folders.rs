use std::fs;
use std::path::{Path, PathBuf};

use sonoid_audio::{Error, audio_files, headerless_files, speaker_folders};
use tempfile::TempDir;

use crate::support::{data, wav};

fn tree(files: &[(&str, &[u8])]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

fn paths(root: &TempDir, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| root.path().join(name)).collect()
}

#[test]
fn audio_is_found_by_content_and_broken_audio_by_name() {
    let clip = wav(&[0.0; 10]);
    let root = tree(&[
        ("z.wav", &clip),
        ("deep/er/no-extension", &clip),
        ("memo.txt", &data("sweep.mp3")),
        ("empty.WAV", b""),
        ("broken.mp3", b"<html>404</html>"),
        ("words.trans.txt", b"caffeine and riffs"),
        ("utf-16.txt", b"\xff\xfeh\0e\0l\0l\0o\0"),
        ("cover.png", b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR"),
        ("photo.heic", b"\0\0\0\x18ftypheic\0\0\0\0"),
        (".DS_Store", b"\0\0\0\x01Bud1"),
        ("._z.wav", b"\0\x05\x16\x07"),
        (".trash/old.wav", &clip),
        ("__MACOSX/z.wav", b"\0\x05\x16\x07"),
    ]);
    let expected = [
        "broken.mp3",
        "deep/er/no-extension",
        "empty.WAV",
        "memo.txt",
        "z.wav",
    ];
    assert_eq!(audio_files(&root).unwrap(), paths(&root, &expected));
}

#[test]
fn speakers_with_equal_file_names_are_kept_apart() {
    let clip = wav(&[0.0; 10]);
    let root = tree(&[
        ("b/1.wav", &clip),
        ("a/1.wav", &clip),
        ("a/book/1.wav", &clip),
        ("SPEAKERS.TXT", b"a, b"),
        (".git/HEAD", b"ref"),
        ("__MACOSX/a/._1.wav", b""),
    ]);
    let expected = [
        ("a".to_owned(), paths(&root, &["a/1.wav", "a/book/1.wav"])),
        ("b".to_owned(), paths(&root, &["b/1.wav"])),
    ];
    assert_eq!(speaker_folders(&root).unwrap(), expected);
}

#[test]
fn a_wrong_layout_is_named() {
    let clip = wav(&[0.0; 10]);
    let is_without_audio = |root: &Path, empty: &Path| matches!(speaker_folders(root), Err(Error::NoAudio { folder }) if folder == empty);
    let empty = tree(&[]);
    assert!(is_without_audio(empty.path(), empty.path()));
    assert!(matches!(audio_files(&empty), Err(Error::NoAudio { .. })));

    let missing = empty.path().join("enrol");
    assert!(
        matches!(speaker_folders(&missing), Err(Error::Folder { folder, .. }) if folder == missing)
    );
    assert!(
        matches!(audio_files(&missing), Err(Error::Folder { folder, .. }) if folder == missing)
    );

    let silent = tree(&[("a/1.wav", &clip), ("b/notes.txt", b"to do")]);
    assert!(is_without_audio(silent.path(), &silent.path().join("b")));

    let loose = tree(&[("a/1.wav", &clip), ("2.wav", &clip)]);
    assert!(
        matches!(speaker_folders(&loose), Err(Error::LooseAudio { file }) if file.ends_with("2.wav"))
    );
}

#[test]
fn headerless_telephone_files_are_named_with_a_command() {
    let (clip, bare) = (wav(&[0.0; 10]), [0x7e; 800]);
    let root = tree(&[
        ("ada/a.wav", &clip),
        ("ada/b.GSM", &bare),
        ("ada/has-a-header.ulaw", &clip),
        ("bo/c.sln16", &bare),
    ]);
    let messages = Vec::from_iter(
        headerless_files(&root)
            .unwrap()
            .iter()
            .map(|w| w.to_string()),
    );
    let [gsm, linear] = ["ada/b.GSM", "bo/c.sln16"].map(|name| {
        let path: PathBuf = root.path().iter().chain(Path::new(name)).collect();
        path.display().to_string()
    });
    let command = format!("ffmpeg -f s16le -ar 16000 -i '{linear}' '{linear}.flac'");
    assert_eq!(messages.len(), 2);
    assert!(messages[0].starts_with(&gsm) && messages[0].contains("ffmpeg -f gsm -i"));
    assert!(messages[1].ends_with(&command));
    assert_eq!(audio_files(&root).unwrap().len(), 2);
    // One speaker has nothing else.
    assert!(
        speaker_folders(&root)
            .unwrap_err()
            .to_string()
            .ends_with(&command)
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_never_round_a_loop() {
    use std::os::unix::fs::symlink;

    let clip = wav(&[0.0; 10]);
    let (root, elsewhere) = (tree(&[("a/1.wav", &clip)]), tree(&[("b/2.wav", &clip)]));
    symlink(".", root.path().join("a/itself")).unwrap();
    symlink("..", root.path().join("a/up")).unwrap();
    symlink("nowhere", root.path().join("a/dangling.wav")).unwrap();
    symlink(elsewhere.path().join("b"), root.path().join("b")).unwrap();
    let expected = paths(&root, &["a/1.wav", "a/dangling.wav", "b/2.wav"]);
    assert_eq!(audio_files(&root).unwrap(), expected);
    let speakers = speaker_folders(&root).unwrap();
    assert_eq!(
        (&speakers[0].1[..], &speakers[1].1[..]),
        expected.split_at(2)
    );
}
