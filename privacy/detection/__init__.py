"""Which values in a set of documents are private."""
