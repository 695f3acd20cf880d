//! Tells who is speaking, even in noise, with no runtime and no download.
