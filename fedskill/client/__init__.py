"""A client attempts tasks and learns from them. It knows nothing of the server."""
