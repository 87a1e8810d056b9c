"""Where known values occur in a text, under whatever disguise."""
