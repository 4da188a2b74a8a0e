"""The network on ONNX Runtime, for CPUs."""
