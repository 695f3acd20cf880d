//! What recognisers are built on.

mod archive;
mod voiced;
