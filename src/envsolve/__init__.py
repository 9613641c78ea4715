"""Lock an environment in which a PyTorch research repo runs on your GPU."""
