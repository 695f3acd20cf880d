//! What recognisers are built on.

mod voiced;
