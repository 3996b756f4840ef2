"""The fast path: the model on ONNX Runtime and NumPy, without an import of PyTorch or transformers."""
