"""Builds, runs and lints programs, and compares what they do with what the linter says."""
