"""How the bundled model's training data is made. `make model` runs it."""
