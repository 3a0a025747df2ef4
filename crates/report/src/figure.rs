//! What a figure shows.
