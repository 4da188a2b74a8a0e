"""Markdown, HTML and SSML: from marked-up text to words, boundaries and directions."""
