"""The PyTorch runtime, for NVIDIA GPUs."""
