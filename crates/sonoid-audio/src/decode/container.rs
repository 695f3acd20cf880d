//! The containers that Symphonia reads for us.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Adts,
    Aiff,
    Caf,
    Flac,
    Matroska,
    Mp4,
    Mpeg,
    Ogg,
}
