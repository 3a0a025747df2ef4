//! C types, their layout, and the calling conventions that carry them.
