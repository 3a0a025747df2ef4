//! Writes and reads plans.
