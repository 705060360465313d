"""R-FCN (Dai et al., NeurIPS 2016): a detector with no learned layer after its pooling."""
