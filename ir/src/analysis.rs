//! Facts about a function, kept in side tables.
