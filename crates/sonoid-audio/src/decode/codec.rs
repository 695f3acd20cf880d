//! Choosing a decoder for a codec.

use std::io;

use symphonia::core::codecs::audio::well_known as id;
use symphonia::core::codecs::audio::{
    AudioCodecId, AudioCodecParameters, AudioDecoder, AudioDecoderOptions,
};
use symphonia::core::errors::Error;
use symphonia::core::packet::PacketRef;

use super::Result;
use crate::Cause;
use crate::source::Chunk;

/// A decoder allocates for the longest packet that a header claims. None is near this.
const MAX_PACKET_FRAMES: u64 = 1 << 18;

/// Packets to frames.
pub(super) trait Decoder: Send {
    /// Overwrites `chunk` with the frames of `packet`.
    fn decode(&mut self, packet: PacketRef<'_>, chunk: &mut Chunk) -> Result<()>;

    /// The rate of its frames, which need not be the one that the container states.
    fn sample_rate(&self) -> u32;

    /// How many frames `packet` holds, where the codec can tell without decoding it.
    fn frames_in(&self, packet: PacketRef<'_>) -> Option<u64>;

    /// How many frames at the start are the encoder's warm-up, where the codec's header says.
    fn delay(&self) -> Option<u64> {
        None
    }
}

pub(super) fn open(parameters: &AudioCodecParameters) -> Result<Box<dyn Decoder>> {
    #[cfg(feature = "opus")]
    if parameters.codec == id::CODEC_ID_OPUS {
        return Ok(Box::new(super::opus::Opus::new(parameters)?));
    }
    let codecs = symphonia::default::get_codecs();
    if codecs.get_audio_decoder(parameters.codec).is_none() {
        return Err(Cause::Unsupported(name(parameters.codec).into()));
    }
    if let Some(frames @ MAX_PACKET_FRAMES..) = parameters.max_frames_per_packet {
        return Err(Cause::malformed(format!("packets of {frames} frames")));
    }
    // Symphonia's trimming would drop all but the first of several joined MP3s.
    let options = AudioDecoderOptions::default().gapless(parameters.codec == id::CODEC_ID_VORBIS);
    let decoder = codecs.make_audio_decoder(parameters, &options);
    Ok(Box::new(decoder.map_err(cause)?))
}

impl Decoder for Box<dyn AudioDecoder> {
    fn decode(&mut self, packet: PacketRef<'_>, chunk: &mut Chunk) -> Result<()> {
        let frames = self.decode_ref(&packet).map_err(|error| match error {
            // The packet is whole, so running out of it is damage.
            Error::IoError(_) => Cause::malformed("a packet is too short for its samples"),
            error => cause(error),
        })?;
        chunk.reset(frames.spec().rate(), frames.num_planes());
        frames.copy_to_vec_interleaved(&mut chunk.samples);
        Ok(())
    }

    fn sample_rate(&self) -> u32 {
        self.last_decoded().spec().rate()
    }

    fn frames_in(&self, _: PacketRef<'_>) -> Option<u64> {
        let frames = self.last_decoded().frames() as u64;
        (self.codec_params().codec == id::CODEC_ID_AAC && frames > 0).then_some(frames)
    }
}

fn name(codec: AudioCodecId) -> &'static str {
    match codec {
        id::CODEC_ID_OPUS => "Opus without the `opus` feature",
        id::CODEC_ID_SPEEX => "Speex",
        id::CODEC_ID_AC3 | id::CODEC_ID_EAC3 => "AC-3",
        id::CODEC_ID_DCA => "DTS",
        _ => "this file's audio codec",
    }
}

/// Symphonia's error as one of ours.
pub(super) fn cause(error: Error) -> Cause {
    match error {
        Error::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => Cause::CutOff,
        // A seek to a nonsensical offset is the content's fault, not the disk's.
        Error::IoError(error)
            if error.raw_os_error().is_some() && error.kind() != io::ErrorKind::InvalidInput =>
        {
            Cause::Io(error)
        }
        Error::Unsupported("aac: aac too complex") => {
            Cause::Unsupported("AAC other than mono or stereo AAC-LC".into())
        }
        Error::Unsupported(what) => Cause::Unsupported(format!("this kind of audio ({what})")),
        Error::DecodeError(what) => Cause::malformed(what),
        other => Cause::malformed(other.to_string()),
    }
}
