"""What the engine needs of the machine: folders, threads, ONNX sessions and downloads."""
