//! Figures for documentation: HTML that needs no script.
