//! What to link, and the linked module.
