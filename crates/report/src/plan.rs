//! Plans as people and other compilers write them.
