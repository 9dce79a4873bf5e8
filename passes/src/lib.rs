//! GPU transformations on LLVM IR.
