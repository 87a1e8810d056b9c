"""One module per question. Each turns a pool of cells into tables, and knows no file format."""
