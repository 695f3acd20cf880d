//! MAP adaptation and nuisance removal for Gaussian mixture models.
