//! Figures for documentation.
