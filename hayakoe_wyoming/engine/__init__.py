"""The Python API: text in, paced audio out."""
