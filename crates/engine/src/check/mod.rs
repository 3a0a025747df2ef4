//! Holds callers, callees and prototypes against one another.
