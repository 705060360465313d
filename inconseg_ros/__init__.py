"""Real-time segmentation of potholes and obstacles from colour and depth."""
