//! The pretrained background model that Sonoid embeds.
