//! Compares two versions of an interface.
