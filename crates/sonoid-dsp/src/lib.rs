//! Fast streaming MFCCs, speech detection, resampling and noise augmentation.
