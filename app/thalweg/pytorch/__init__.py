"""PyTorch's models, functions and optimisers. Only this folder imports torch, and only once a user has."""
