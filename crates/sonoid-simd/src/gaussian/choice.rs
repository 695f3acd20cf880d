//! The outcome of top-C selection.

/// A component selected for a frame.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) cost: f32,
    pub(super) component: u32,
}

impl Choice {
    pub(super) const NONE: Self = Self {
        cost: f32::INFINITY,
        component: 0,
    };
}
