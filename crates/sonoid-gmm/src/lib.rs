//! Fast diagonal Gaussian mixture models: k-means, EM and scoring of many models.
