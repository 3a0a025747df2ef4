//! Figures, for embeds.
