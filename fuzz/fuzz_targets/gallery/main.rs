//! A changed gallery or voiceprint with a good checksum is refused, or is as usable as any other.

#![no_main]

mod file;
mod seeds;

use arbitrary::Arbitrary;
use sonoid::{Gallery, Voiceprint};
use sonoid_fuzz::{JsonEdit, edit_json};

use crate::{
    file::{ArrayEdit, File},
    seeds::SEEDS,
};

#[derive(Arbitrary, Debug)]
struct Input {
    seed: u8,
    is_voiceprint: bool,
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
    let seed = &SEEDS.galleries[usize::from(input.seed) % SEEDS.galleries.len()];
    let gallery = if input.is_voiceprint {
        with_voiceprint(seed.gallery.clone(), &input.apply(seed.voiceprint.clone()))
    } else {
        Gallery::from_bytes(&input.apply(seed.file.clone()))
    };
    if let Ok(gallery) = gallery {
        exercise(gallery);
    }
});

fn with_voiceprint(mut gallery: Gallery, bytes: &[u8]) -> sonoid::Result<Gallery> {
    gallery.remove("john")?;
    gallery.insert("john", Voiceprint::from_bytes(bytes)?)?;
    Ok(gallery)
}

impl Input {
    fn apply(self, mut file: File) -> Vec<u8> {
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
