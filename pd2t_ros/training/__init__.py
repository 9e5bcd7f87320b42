"""Makes a model folder from labelled images. The only code that imports PyTorch."""
