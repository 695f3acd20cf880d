//! Tests of the public interface.

mod faults;
mod kernels;
mod known_answers;
mod naive;
mod properties;
mod refusals;
mod support;
