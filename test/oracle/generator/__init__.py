"""Writes random CUDA programs, correct and faulty, that can be run."""
