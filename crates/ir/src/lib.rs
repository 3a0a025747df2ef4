//! Reads textual LLVM IR and rewrites it to follow a C calling convention.
