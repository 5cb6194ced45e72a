"""A road with its settings, its layout and its stage, as highway-env makes it."""
