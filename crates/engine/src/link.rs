//! Links modules.
