//! Tells who has spoken into the default microphone, turn by turn, until it is stopped.
//!
//! ```text
//! cargo run --release -p sonoid-microphone-example -- team.sonoid
//! ```
//!
//! Without a gallery, nobody is enrolled. On Debian it needs `libasound2-dev` and `pkg-config`.

#![allow(clippy::print_stdout, clippy::print_stderr)]

use std::{env, error::Error, sync::mpsc};

use cpal::{
    Device, FromSample, SampleFormat, SizedSample, Stream, StreamConfig,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use sonoid::Gallery;

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1);
    let gallery = path.map_or_else(Gallery::pretrained, Gallery::load)?;

    let device = cpal::default_host().default_input_device();
    let device = device.ok_or("there is no microphone")?;
    let config = device.default_input_config()?;
    let (sample_rate, channels) = (config.sample_rate(), usize::from(config.channels()));
    let (sender, buffers) = mpsc::channel();
    let stream = match config.sample_format() {
        SampleFormat::I16 => capture::<i16>(&device, config.into(), sender)?,
        SampleFormat::I32 => capture::<i32>(&device, config.into(), sender)?,
        SampleFormat::F32 => capture::<f32>(&device, config.into(), sender)?,
        other => return Err(format!("the microphone gives {other} samples").into()),
    };
    stream.play()?;

    let mut listener = gallery.listen(sample_rate)?;
    for buffer in buffers {
        listener.push_interleaved(&buffer, channels)?;
        while let Some(turn) = listener.next_turn() {
            let who = turn.speaker().unwrap_or("unknown");
            println!("{:.1?}: voice {}, {who}", turn.seconds(), turn.voice());
        }
    }
    Ok(())
}

/// The sound card's callback must not wait for scoring, so it only hands its samples on.
fn capture<S: SizedSample>(
    device: &Device,
    config: StreamConfig,
    sender: mpsc::Sender<Vec<f32>>,
) -> Result<Stream, cpal::Error>
where
    f32: FromSample<S>,
{
    let hand_on = move |samples: &[S], _: &_| {
        _ = sender.send(samples.iter().map(|sample| sample.to_sample()).collect());
    };
    device.build_input_stream(config, hand_on, |error| eprintln!("{error}"), None)
}
