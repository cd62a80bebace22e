"""The ONNX graphs of a network, and the one weights file that they share."""
