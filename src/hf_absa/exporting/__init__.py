"""Export to an int8 ONNX graph, and running one."""
