use crate::Cause;

/// How much a recording may ask of the machine.
///
/// Passing a limit gives [`Cause::OverLimit`]. A limit applies to the audio that is there, and not
/// to what a header claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The longest recording, or the longest range of one. The default is 24 hours.
    pub max_seconds: u64,
    /// The most silence, in all, that may stand for gaps in the timestamps. A gap takes no room in
    /// a file, yet costs as much as audio. The default is 4 hours.
    pub max_gap_seconds: u64,
    /// The highest sample rate. The default is 768 kHz.
    pub max_sample_rate: u32,
    /// The most channels. The default is 64.
    pub max_channels: usize,
    /// The largest MP4 or CAF that is taken from a reader or a pipe. Their index may come last,
    /// so they are held in memory; files are not. The default is 256 MiB.
    pub max_buffered_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_seconds: 24 * 60 * 60,
            max_gap_seconds: 4 * 60 * 60,
            max_sample_rate: 768_000,
            max_channels: 64,
            max_buffered_bytes: 256 << 20,
        }
    }
}

impl Limits {
    pub(crate) fn check_layout(&self, sample_rate: u32, channels: usize) -> Result<(), Cause> {
        within("Hz", sample_rate.into(), self.max_sample_rate.into())?;
        within("channels", channels as u64, self.max_channels as u64)
    }

    pub(crate) fn check_length(&self, frames: u64, sample_rate: u32) -> Result<(), Cause> {
        let seconds = frames.div_ceil(sample_rate.into());
        within("seconds", seconds, self.max_seconds)
    }

    pub(crate) fn check_gaps(&self, frames: u64, sample_rate: u32) -> Result<(), Cause> {
        let seconds = frames.div_ceil(sample_rate.into());
        within("seconds of gaps", seconds, self.max_gap_seconds)
    }
}

pub(crate) fn within(unit: &'static str, found: u64, allowed: u64) -> Result<(), Cause> {
    if found > allowed {
        return Err(Cause::OverLimit {
            unit,
            found,
            allowed,
        });
    }
    Ok(())
}
