//! Two versions of an interface, and what changed between them.
