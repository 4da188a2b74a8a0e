"""From words and cues to sentences, and from sentences to segments."""
