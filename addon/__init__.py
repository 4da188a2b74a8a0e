"""The container's entry point and health check, for the add-on and for plain Docker."""
