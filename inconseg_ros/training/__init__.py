"""Training, evaluation and quantisation."""
