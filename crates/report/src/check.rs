//! Callers, callees and prototypes, and whether they agree.
