//! Sizes, alignments and offsets, as a `target datalayout` string gives them.
