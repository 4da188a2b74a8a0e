"""The runtimes that turn an utterance into sound."""
