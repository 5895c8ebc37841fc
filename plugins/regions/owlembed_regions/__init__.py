"""The published ball and box embeddings of EL++, on owlembed's trainer and box algebra."""
