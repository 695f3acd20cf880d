//! The default recogniser as users call it, on one thread and on the synthetic sample clips.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use sonoid::{Audio, Gallery, Recognizer};

fn sample(name: &str) -> Audio {
    Audio::open(format!("{}/../samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn recognizer(c: &mut Criterion) {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1);
    one_thread.use_current_thread().build_global().unwrap();
    c.bench_function("load the embedded model", |b| b.iter(Gallery::pretrained));

    let mut gallery = Gallery::pretrained().unwrap();
    let (speech, rate) = sample("conversation.ogg").to_vec().unwrap();
    let thirty_seconds = &speech.repeat(2)[..30 * rate as usize];
    let enrolment = [Audio::new(thirty_seconds, rate).unwrap()];
    c.bench_function("enrol 30 s", |b| {
        b.iter(|| gallery.recognizer().enroll(None, &enrolment))
    });

    let clip = sample("test/john.flac").range(0.0..3.0);
    let brief = sample("test/linda.flac").range(0.5..1.5);
    for speakers in [50, 1_000] {
        let enrolled = gallery.speakers().len();
        for index in enrolled..speakers {
            gallery.enroll(&index.to_string(), &brief).unwrap();
        }
        c.bench_function(
            &format!("identify a 3 s FLAC file/{speakers} speakers"),
            |b| {
                b.iter(|| gallery.identify(black_box(&clip)).unwrap());
            },
        );
    }
    let bytes = gallery.to_bytes().unwrap();
    c.bench_function("load 1,000 speakers", |b| {
        b.iter(|| Gallery::from_bytes(&bytes).unwrap())
    });
    c.bench_function("store 1,000 speakers", |b| {
        b.iter(|| gallery.to_bytes().unwrap())
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = recognizer
}
criterion_main!(benches);
