//! The voice detector on the synthetic sample conversation, from mel energies that are at hand.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::{Axis, s};
use sonoid_audio::Audio;
use sonoid_vad::{Vad, plan, probabilities};

fn vad(c: &mut Criterion) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../samples/conversation.ogg");
    let (samples, _) = Audio::open(path).unwrap().to_vec().unwrap();
    let energies = plan().energies(&samples).unwrap();
    for seconds in [3, 20] {
        let clip = energies.slice(s![..100 * seconds, ..]);
        c.bench_function(&format!("VAD/{seconds} s"), |b| {
            b.iter(|| probabilities(black_box(clip)))
        });
    }
    c.bench_function("VAD/1 s in 10 ms pieces", |b| {
        let mut vad = Vad::new();
        b.iter(|| {
            for frame in energies.axis_chunks_iter(Axis(0), 1).take(100) {
                black_box(vad.push(frame).unwrap());
            }
        });
    });
}

criterion_group!(benches, vad);
criterion_main!(benches);
