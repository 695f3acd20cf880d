//! Audio files to mono samples, in pieces, for speech processing.
