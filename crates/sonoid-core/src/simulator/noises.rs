//! A stock of short noises: recorded, babble and coloured.

use rand::{Rng, RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_dsp::augment;

use crate::{Audio, Corpus, Reservoir, Result, SampleReader, parallel};

const NOISE_SECONDS: usize = 5;
/// The stock has a noise for each recording of speech, within these bounds.
const NOISES: (usize, usize) = (32, 768);
const MAX_EXCERPTS: usize = 512;
const MAX_TALKERS: usize = 96;
/// Talkers are slowed down or sped up, so that no speaker of the corpus is heard in the babble.
const DISGUISES: [f32; 2] = [0.88, 1.12];
/// Each noise is recoloured by this much, so that a few recordings stand for many.
const COLOUR_DB: f32 = 5.0;

pub(super) fn stock(corpus: &Corpus, noise: &[Audio], sample_rate: u32) -> Result<Vec<Vec<f32>>> {
    let length = NOISE_SECONDS * sample_rate as usize;
    let mut firsts = Reservoir::new(MAX_TALKERS);
    firsts.extend(corpus.speakers().filter_map(|(_, all)| all.first()));
    let firsts = firsts
        .into_vec()
        .into_iter()
        .zip(DISGUISES.into_iter().cycle());
    let talkers = parallel::try_map(&Vec::from_iter(firsts), |&(audio, speed)| {
        let opening = SampleReader::new(audio, sample_rate)?.read(length)?;
        Ok(unit_power(augment::change_speed(&opening, speed)?))
    })?;
    let talkers: Vec<_> = talkers.into_iter().flatten().collect();
    let excerpts = excerpts(noise, length, sample_rate)?;

    let count = corpus.recordings().count().clamp(NOISES.0, NOISES.1);
    parallel::try_map(&Vec::from_iter(0..count as u64), |&index| {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(index);
        // How many recorded noises and how many talkers sound at once.
        let (recorded, talking) = match index % 8 {
            0 | 1 => (1, 0),
            2 | 3 => (0, rng.random_range(3..12)),
            4 => (2, 5),
            _ => (0, 0),
        };
        let mut sum = vec![0.0; length];
        add_layers(&mut sum, &excerpts, recorded, rng)?;
        add_layers(&mut sum, &talkers, talking, rng)?;
        Ok(match unit_power(sum) {
            Some(sum) => augment::microphone(&sum, sample_rate, COLOUR_DB, rng)?,
            None => augment::colored_noise(length, sample_rate, rng)?,
        })
    })
}

fn add_layers(sum: &mut [f32], stock: &[Vec<f32>], count: usize, rng: &mut impl Rng) -> Result<()> {
    for source in Vec::from_iter(stock.sample(rng, count)) {
        let layer = augment::excerpt(source, sum.len(), rng)?;
        sum.iter_mut().zip(layer).for_each(|(sum, x)| *sum += x);
    }
    Ok(())
}

/// Excerpts from all along the recordings, without the silent ones.
fn excerpts(recordings: &[Audio], length: usize, sample_rate: u32) -> Result<Vec<Vec<f32>>> {
    let mut excerpts = Reservoir::new(MAX_EXCERPTS);
    for audio in recordings {
        let mut reader = SampleReader::new(audio, sample_rate)?;
        let mut excerpt = reader.read(length)?;
        loop {
            excerpts.extend(unit_power(excerpt));
            excerpt = reader.read(length)?;
            if excerpt.len() < length / 2 {
                break;
            }
        }
    }
    Ok(excerpts.into_vec())
}

fn unit_power(mut samples: Vec<f32>) -> Option<Vec<f32>> {
    let power = samples.iter().map(|x| x * x).sum::<f32>() / samples.len() as f32;
    let gain = power.sqrt().recip();
    samples.iter_mut().for_each(|sample| *sample *= gain);
    gain.is_normal().then_some(samples)
}
