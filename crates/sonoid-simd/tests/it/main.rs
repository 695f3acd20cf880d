//! Tests of the public interface. The Gaussian kernels are tested through `sonoid-gmm`.

mod bytes;
mod matrix;
