"""InconSeg and R-FCN in PyTorch, their losses, and the graphs that are deployed."""
