//! Holds Eightbyte's answers against clang, LLVM, gcc and running code.
