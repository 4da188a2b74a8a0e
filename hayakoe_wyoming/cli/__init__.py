"""The `hayakoe-wyoming` command."""
