"""A model as an ONNX graph, from the columns to the decision."""
