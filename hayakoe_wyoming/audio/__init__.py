"""Level, silence, pitch and PCM."""
