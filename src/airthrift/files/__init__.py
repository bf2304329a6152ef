"""Users' files: text, tables and documents in, whole files out."""
