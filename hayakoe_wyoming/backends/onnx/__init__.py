"""The network on ONNX Runtime and compiled kernels, for CPUs."""
