//! Reads C declarations into types and signatures.
