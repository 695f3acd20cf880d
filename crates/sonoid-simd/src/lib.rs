//! Vector kernels for Sonoid, with the instruction set chosen at run time.
