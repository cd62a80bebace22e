"""Offline work: corpora, labels, torch networks, the training loop, export and metrics."""
