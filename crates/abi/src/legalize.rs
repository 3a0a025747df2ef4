//! Cuts a wire type into the parts that LLVM gives one register each.
