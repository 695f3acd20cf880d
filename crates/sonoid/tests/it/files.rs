//! Saving, loading, and what can go wrong with either.

use std::{error::Error as _, fs, io};

use proptest::{prelude::*, test_runner::RngSeed};
use sonoid::{Error, Gallery, GalleryFault, Loss};

use crate::{
    common::*,
    stored::{RECOGNIZERS, stored, stored_file},
};

fn fault(bytes: &[u8]) -> GalleryFault {
    match Gallery::from_bytes(bytes) {
        Err(Error::InvalidGallery { fault, .. }) => fault,
        other => panic!("{other:?}"),
    }
}

pub(crate) fn position(bytes: &[u8], text: &str) -> usize {
    bytes
        .windows(text.len())
        .position(|window| window == text.as_bytes())
        .unwrap()
}

/// Changes a file as the format's description says that another program may.
pub(crate) fn edited(mut bytes: Vec<u8>, tensor: &str, edit: impl Fn(&mut [u8])) -> Vec<u8> {
    let data = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    let header: serde_json::Value = serde_json::from_slice(&bytes[8..data]).unwrap();
    let offset = |name: &str, end: usize| {
        data + header[name]["data_offsets"][end].as_u64().unwrap() as usize
    };
    edit(&mut bytes[offset(tensor, 0)..offset(tensor, 1)]);
    let checksum = offset("checksum", 0)..offset("checksum", 1);
    let sum = crc32fast::hash(&[&bytes[..checksum.start], &bytes[checksum.end..]].concat());
    bytes[checksum].copy_from_slice(&sum.to_le_bytes());
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn saving_then_loading_is_the_identity(recognizer in 0..3_usize, name in "\\PC{0,20}[a-z]") {
        let mut gallery = stored(RECOGNIZERS[recognizer]);
        gallery.rename("john", &name).unwrap();
        let bytes = gallery.to_bytes().unwrap();
        let loaded = Gallery::from_bytes(&bytes).unwrap();
        let clip = &samples("test/john")[..SECOND];
        prop_assert_eq!(identify(&loaded, clip), identify(&gallery, clip));
        prop_assert!(loaded.speakers().eq(gallery.speakers()));
        prop_assert!(loaded.to_bytes().unwrap() == bytes);
    }
}

#[test]
fn damaged_cut_off_foreign_and_newer_files_are_told_apart() {
    let bytes = stored("robust").to_bytes().unwrap();
    for place in (0..8).chain((40..bytes.len()).step_by(211)) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 4;
        let fault = fault(&damaged);
        // In the header, one bit can make the file claim to be longer.
        assert!(
            matches!(
                fault,
                GalleryFault::Damaged(_) | GalleryFault::CutOff { .. }
            ),
            "{place}: {fault}"
        );
    }
    for length in (9..bytes.len())
        .step_by(211)
        .chain(bytes.len() - 9..bytes.len())
    {
        assert_eq!(fault(&bytes[..length]), GalleryFault::CutOff { length });
    }
    assert!(matches!(
        fault(&[&bytes[..], b"more"].concat()),
        GalleryFault::Damaged(_)
    ));

    let other_tensors = [&2_u64.to_le_bytes()[..], b"{}"].concat();
    for foreign in [
        &b""[..],
        &[255; 64],
        &other_tensors,
        &fs::read(stored_file("clip.flac")).unwrap(),
    ] {
        assert_eq!(fault(foreign), GalleryFault::Foreign);
    }

    let (mut newer, key) = (bytes.clone(), r#"\"version\":"#);
    newer[position(&bytes, key) + key.len()] = b'3';
    assert_eq!(fault(&newer), GalleryFault::Newer { version: 3 });
}

#[test]
fn values_and_shapes_are_checked_behind_a_good_checksum() {
    let bytes = stored("robust").to_bytes().unwrap();
    assert!(edited(bytes.clone(), "0/vector", |_| ()) == bytes);
    for (tensor, value) in [
        ("recognizer/0.means", f32::NAN),
        ("recognizer/1.variances", -1.0),
        ("1/counts", -1.0),
        ("0/bands", 1e30),
    ] {
        let bad = edited(bytes.clone(), tensor, |values| {
            values[..4].copy_from_slice(&value.to_le_bytes())
        });
        assert!(matches!(fault(&bad), GalleryFault::Damaged(_)), "{tensor}");
    }
    let (mut reshaped, key) = (bytes.clone(), r#"\"components\":"#);
    reshaped[position(&bytes, key) + key.len()] = b'9';
    let message = fault(&edited(reshaped, "0/vector", |_| ())).to_string();
    assert!(message.contains("should be"), "{message}");
}

#[test]
fn saving_never_loses_what_another_writer_added() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("team.sonoid");
    stored("robust").save(&path).unwrap();
    stored("robust")
        .save(&path)
        .expect("the same speakers again");

    let (mut first, second) = (Gallery::load(&path).unwrap(), Gallery::load(&path).unwrap());
    first.rename("john", "jack").unwrap();
    first.save(&path).unwrap();
    first.save(&path).expect("its own change is no conflict");
    for (stale, loss) in [
        (second, Loss::Changed),
        (stored("robust"), Loss::Speaker("jack".into())),
    ] {
        let refusal = stale.save(&path);
        assert!(matches!(refusal, Err(Error::WouldOverwrite { reason, .. }) if reason == loss));
    }
    assert!(Gallery::load(&path).unwrap().speaker("jack").is_some());

    fs::write(&path, "my notes").unwrap();
    assert!(matches!(
        first.save(&path),
        Err(Error::WouldOverwrite { .. })
    ));
    let message = Gallery::load(&path).unwrap_err().to_string();
    assert!(
        message.ends_with("team.sonoid: not a Sonoid gallery"),
        "{message}"
    );
    first.overwrite(&path).unwrap();
    assert!(fs::read(&path).unwrap() == first.to_bytes().unwrap());
}

#[test]
fn updates_at_once_lose_no_speaker() {
    let folder = tempfile::tempdir().unwrap();
    let (path, clip) = (
        &folder.path().join("team.sonoid"),
        &audio(&samples("test/stranger")),
    );
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let enroll = move |gallery: &mut Gallery| gallery.enroll(&format!("{writer}"), clip);
            scope.spawn(move || {
                Gallery::update_or_create(path, || Ok(stored("robust")), enroll).unwrap()
            });
        }
    });
    let failed = Gallery::update(path, |gallery| {
        gallery.remove("john")?;
        gallery.remove("nobody")
    });
    assert!(matches!(failed, Err(Error::NotEnrolled(_))));
    assert_eq!(Gallery::load(path).unwrap().speakers().len(), 10);
}

#[test]
fn a_read_only_file_is_not_rewritten() {
    let folder = tempfile::tempdir().unwrap();
    let (path, gallery) = (&folder.path().join("team.sonoid"), stored("robust"));
    gallery.save(path).unwrap();
    let mut permissions = fs::metadata(path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
    for outcome in [
        Gallery::update(path, |gallery| gallery.remove("john")),
        gallery.empty().overwrite(path),
        gallery.save(path),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.ends_with("the file is read-only"), "{message}");
    }
    assert!(fs::read(path).unwrap() == gallery.to_bytes().unwrap());
}

#[cfg(unix)]
#[test]
fn a_new_file_is_private_and_an_old_one_keeps_its_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (
        folder.path().join("team.sonoid"),
        folder.path().join("link"),
    );
    let mode = || fs::metadata(&path).unwrap().permissions().mode() & 0o777;
    symlink("team.sonoid", &link).unwrap();
    stored("robust").save(&link).unwrap();
    assert_eq!(mode(), 0o600);

    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    Gallery::update(&link, |gallery| gallery.remove("john")).unwrap();
    assert_eq!((mode(), link.is_symlink()), (0o640, true));
    assert_eq!(Gallery::load(&path).unwrap().speakers().len(), 1);
}

#[test]
fn a_missing_file_has_the_systems_error_as_a_source() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing");
    for error in [
        Gallery::load(&path).unwrap_err(),
        sonoid::Audio::open(&path).unwrap_err().into(),
    ] {
        let mut sources = std::iter::successors(error.source(), |&source| source.source());
        let kind = sources.find_map(|source| source.downcast_ref().map(io::Error::kind));
        assert_eq!(kind, Some(io::ErrorKind::NotFound), "{error}");
    }
}
