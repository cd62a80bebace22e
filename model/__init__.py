"""What training and serving share: text to tokens, edit programs, the search, the runtime and the bundle."""
