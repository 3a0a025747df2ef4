//! Intel's GPU convention.
