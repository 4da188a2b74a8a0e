"""The heavy layers, compiled for the host's CPU and shared among its cores."""
