//! Random GPU-style programs and mutations of given ones, from a seed.
