//! Tests of the public interface.

mod map;
mod supervectors;
