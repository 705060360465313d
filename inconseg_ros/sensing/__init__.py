"""Images, depth, pairing and geometry, on NumPy and OpenCV alone."""
