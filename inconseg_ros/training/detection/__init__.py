"""Training and scoring R-FCN."""
