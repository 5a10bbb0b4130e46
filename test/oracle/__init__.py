"""Runs CUDA programs on a CPU model, to judge the warnings and the fixes of xfer-tidy."""
