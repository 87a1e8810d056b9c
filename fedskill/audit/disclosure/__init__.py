"""What leaks without a string: whether a reader can infer a secret rule's term, or a planted fact."""
