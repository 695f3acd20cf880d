//! What the codecs have in common.

use symphonia::core::packet::PacketRef;

use super::Result;
use crate::source::Chunk;

/// Packets to frames.
pub(super) trait Decoder: Send {
    /// Overwrites `chunk` with the frames of `packet`.
    fn decode(&mut self, packet: PacketRef<'_>, chunk: &mut Chunk) -> Result<()>;

    /// How many frames `packet` holds, where the codec can tell without decoding it.
    fn frames_in(&self, packet: PacketRef<'_>) -> Option<u64>;

    /// How many frames at the start are the encoder's warm-up, where the codec's header says.
    fn delay(&self) -> Option<u64> {
        None
    }
}
