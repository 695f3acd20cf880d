//! Kernels of the front end.
