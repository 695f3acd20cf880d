//! A changed gallery with a good checksum is refused, or is as usable as any other.

#![no_main]

mod file;
mod seeds;

use arbitrary::Arbitrary;
use sonoid::Gallery;
use sonoid_fuzz::{JsonEdit, edit_json};

use crate::{file::ArrayEdit, seeds::SEEDS};

#[derive(Arbitrary, Debug)]
struct Input {
    seed: u8,
    manifest: Vec<JsonEdit>,
    arrays: Vec<ArrayEdit>,
    damage: Option<Damage>,
}

#[derive(Arbitrary, Debug)]
enum Damage {
    Header(JsonEdit),
    Byte { place: u16, value: u8 },
    CutOff { length: u16 },
}

libfuzzer_sys::fuzz_target!(init: std::sync::LazyLock::force(&SEEDS), |input: Input| {
    if let Ok(gallery) = Gallery::from_bytes(&input.into_bytes()) {
        exercise(gallery);
    }
});

impl Input {
    fn into_bytes(self) -> Vec<u8> {
        let mut file = SEEDS.files[usize::from(self.seed) % SEEDS.files.len()].clone();
        edit_json(&mut file.manifest, &self.manifest);
        self.arrays.iter().for_each(|edit| file.edit_array(edit));
        match self.damage {
            None => file.into_bytes(&[], |_| {}),
            Some(Damage::Header(edit)) => file.into_bytes(&[edit], |_| {}),
            Some(Damage::Byte { place, value }) => {
                file.into_bytes(&[], |bytes| bytes[usize::from(place) % bytes.len()] = value)
            }
            Some(Damage::CutOff { length }) => {
                let mut bytes = file.into_bytes(&[], |_| {});
                bytes.truncate(length.into());
                bytes
            }
        }
    }
}

fn exercise(mut gallery: Gallery) {
    identify(&gallery);
    // A known name adds to what was stored; a new one starts from the background model.
    for name in ["john", "newcomer"] {
        if let Ok(speaker) = gallery.enroll(name, &SEEDS.clip) {
            assert!(speaker.speech_seconds().is_finite(), "{speaker:?}");
        }
    }
    let saved = gallery.to_bytes().expect("a loaded gallery can be saved");
    identify(&Gallery::from_bytes(&saved).expect("a saved gallery can be loaded"));
}

fn identify(gallery: &Gallery) {
    if let Ok(answer) = gallery.identify(&SEEDS.clip) {
        let scores = answer.ranking().iter().map(|candidate| candidate.score());
        let mut numbers = scores.chain(answer.threshold());
        assert!(numbers.all(f32::is_finite), "{answer:?}");
    }
}
