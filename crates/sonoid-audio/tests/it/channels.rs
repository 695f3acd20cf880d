use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_audio::{Audio, Cause};

use crate::support::{refusal, samples, snr_db, sweep};

const FRAMES: usize = 30_000;

fn scaled(signal: &[f32], gain: f32) -> Vec<f32> {
    signal.iter().map(|s| gain * s).collect()
}

fn added(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn noise(seed: u64, level: f32) -> Vec<f32> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..FRAMES)
        .map(|_| rng.random_range(-level..level))
        .collect()
}

fn interleave(channels: &[Vec<f32>]) -> Vec<f32> {
    (0..FRAMES)
        .flat_map(|i| channels.iter().map(move |c| c[i]))
        .collect()
}

fn audio(channels: &[Vec<f32>]) -> Audio {
    Audio::interleaved(&interleave(channels), 16_000, channels.len()).unwrap()
}

#[test]
fn any_layout_gives_the_voice_at_one_gain() {
    // The silence hides the polarity until the middle of a later piece.
    let voice = [vec![0.0; 5000], sweep(FRAMES - 5000, 16_000)].concat();
    let layouts: [(&[f32], f32); 8] = [
        (&[1.0, 1.0], 1.0),
        (&[1.0, 0.0], 0.5),
        (&[0.0, 1.0], 0.5),
        (&[1.0, -1.0], 1.0),
        (&[1.0, -0.5], 0.75),
        (&[-0.01, 1.0], 0.495),
        (&[0.0, 0.0, 1.0, 0.0, 0.0, 0.0], 1.0 / 6.0),
        (&[0.0, 1.0, -1.0, -1.0], 0.75),
    ];
    for (gains, overall) in layouts {
        let channels: Vec<_> = gains.iter().map(|&gain| scaled(&voice, gain)).collect();
        let mix = samples(&audio(&channels));
        assert_eq!(mix.len(), FRAMES);
        assert!(snr_db(&mix, &scaled(&voice, overall)) > 120.0, "{gains:?}");
    }
}

#[test]
fn opposite_polarity_is_found_under_noise_and_an_offset() {
    let voice = sweep(FRAMES, 16_000);
    let offset = vec![0.4; FRAMES];
    let left = added(&added(&voice, &noise(1, 0.2)), &offset);
    let right = added(&added(&scaled(&voice, -1.0), &noise(2, 0.2)), &offset);
    assert!(snr_db(&samples(&audio(&[left, right])), &voice) > 10.0);
}

#[test]
fn two_talkers_on_two_channels_are_both_kept() {
    let (mut first, mut second) = (sweep(FRAMES, 16_000), noise(3, 0.1));
    first[20_000..].fill(0.0);
    second[..10_000].fill(0.0);
    let both = audio(&[first.clone(), second.clone()]);
    assert_eq!(samples(&both), scaled(&added(&first, &second), 0.5));
    assert_eq!(samples(&both.clone().channel(1)), first);
    assert_eq!(samples(&both.channel(2)), second);
}

#[test]
fn a_missing_channel_is_named() {
    for wanted in [0, 3, usize::MAX] {
        let stereo = Audio::interleaved(&[0.0; 8], 8000, 2)
            .unwrap()
            .channel(wanted);
        assert!(
            matches!(refusal(&stereo), Cause::NoSuchChannel { channel, channels: 2 } if channel == wanted)
        );
    }
}

#[cfg(feature = "decode")]
#[test]
fn the_mix_does_not_depend_on_how_the_frames_arrive() {
    use crate::support::{chunk, format_chunk, piped, riff};

    // The second channel turns over on the way, so the moment of the switch is compared too.
    let voice = sweep(FRAMES, 16_000);
    let turning = [scaled(&voice[..3000], 1.0), scaled(&voice[3000..], -1.0)].concat();
    let channels = [voice.clone(), turning, noise(4, 0.01)];
    let bytes: Vec<u8> = interleave(&channels)
        .iter()
        .flat_map(|s| s.to_le_bytes())
        .collect();
    let file = riff(&[format_chunk(3, 3, 16_000, 32), chunk(b"data", &bytes)]);
    let mix = samples(&piped(file));
    assert_eq!(mix, samples(&audio(&channels)));
    assert!(snr_db(&mix[25_000..], &scaled(&voice[25_000..], 2.0 / 3.0)) > 30.0);
}
