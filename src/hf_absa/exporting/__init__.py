"""Turning a model into an int8 ONNX graph."""
