//! The noise and the bandwidth of several pieces together.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Piece;

/// The ratios of two upper edges over which narrowing goes from 0 to 1. The edges of one channel
/// differ by less than the first, and wide-band speech and a call by more than the second.
const NARROWING: Range<f32> = 1.35..1.75;

/// Sums over speech. They are integers, so that the order of the pieces cannot change them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Acoustics {
    milliseconds: i64,
    db_milliseconds: i64,
    hz_milliseconds: i64,
}

impl Acoustics {
    pub(super) fn add(&mut self, piece: &Piece) {
        let milliseconds = 1e3 * piece.speech_seconds();
        let add = |sum: &mut i64, part: f32| *sum = sum.saturating_add(part.round() as i64);
        add(&mut self.milliseconds, milliseconds);
        add(&mut self.db_milliseconds, milliseconds * piece.snr_db());
        add(
            &mut self.hz_milliseconds,
            milliseconds * piece.bandwidth().high_hz,
        );
    }

    /// The mean signal-to-noise ratio, if there was any speech.
    pub(super) fn snr_db(self) -> Option<f32> {
        self.mean(self.db_milliseconds)
    }

    /// From 0 to 1: how far this is narrow-band speech and the enrolment is not.
    pub(super) fn narrowing(self, enrollment: Self) -> f32 {
        let edge_hz = |it: Self| it.mean(it.hz_milliseconds);
        let edges = edge_hz(enrollment).zip(edge_hz(self));
        let ratio = edges.map_or(1.0, |(enrolled, own)| enrolled / own.max(1.0));
        ((ratio - NARROWING.start) / (NARROWING.end - NARROWING.start)).clamp(0.0, 1.0)
    }

    fn mean(self, sum: i64) -> Option<f32> {
        (self.milliseconds > 0).then(|| sum as f32 / self.milliseconds as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_far_lower_edge_is_a_narrowing() {
        let up_to = |hz: i64| Acoustics {
            milliseconds: 3_000,
            db_milliseconds: 0,
            hz_milliseconds: 3_000 * hz,
        };
        assert_eq!(up_to(3_700).narrowing(up_to(7_600)), 1.0);
        assert_eq!(up_to(3_700).narrowing(up_to(4_400)), 0.0);
        assert_eq!(up_to(7_600).narrowing(up_to(3_700)), 0.0);
        assert_eq!(up_to(3_700).narrowing(Acoustics::default()), 0.0);
    }
}
