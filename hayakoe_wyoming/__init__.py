"""A fast local Japanese voice for Home Assistant."""
