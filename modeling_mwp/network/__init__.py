"""The paper's decoder, in PyTorch. This is the only statement of the network."""
