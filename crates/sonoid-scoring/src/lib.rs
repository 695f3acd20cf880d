//! Score rules, calibration and metrics for speaker recognition.
