//! A diff or a check for the terminal.
