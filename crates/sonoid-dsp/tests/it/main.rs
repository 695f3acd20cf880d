//! The front end, held against hand-worked values, naive maths and other tools.

mod augment;
mod bands;
mod corpus;
mod estimates;
mod features;
mod mel;
mod resample;
mod signals;
