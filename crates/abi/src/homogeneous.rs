//! Homogeneous aggregates.
