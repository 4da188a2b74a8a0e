configuration:
  voices:
    name: Voices
    description: >-
      The voices to download, such as jvnv-F1-jp, jvnv-M1-jp or tsukuyomi_chan. The first is the
      default, and may name a style: jvnv-F1-jp:Happy.
  speed:
    name: Speed
    description: Above 1 is faster. After any change here, run tts.clear_cache in Home Assistant.
  volume:
    name: Volume
    description: Multiplies the level.
  pause_scale:
    name: Sentence pauses
    description: Multiplies the pauses between sentences.
  words:
    name: Dictionary words
    description: How to read names and other words.
    fields:
      surface:
        name: Written form
      reading:
        name: Reading
        description: In katakana or hiragana.
      accent:
        name: Accent
        description: The pitch falls after this mora; 0 is flat. Leave it out for a guess.
  presets:
    name: Presets
    description: Each is a voice with settings of its own, listed in Home Assistant by its name.
    fields:
      name:
        name: Name
      voice:
        name: Voice
      style:
        name: Style
      style_weight:
        name: Style strength
      speed:
        name: Speed
      volume:
        name: Volume
      pitch:
        name: Pitch
      intonation:
        name: Intonation
      pause_scale:
        name: Sentence pauses
  comma_scale:
    name: Comma pauses
    description: Multiplies the pauses at commas and colons.
  paragraph_pause:
    name: Paragraph pause
    description: Seconds added between paragraphs.
  silence_before:
    name: Silence before
    description: Seconds before the speech, for speakers that miss the start.
  silence_after:
    name: Silence after
    description: Seconds after the speech, for speakers that cut off the end.
  style_weight:
    name: Style strength
    description: How strong a style such as Happy is; 1 is usual.
  pitch:
    name: Pitch
    description: Multiplies the pitch.
  intonation:
    name: Intonation
    description: Multiplies the swing in pitch.
  source:
    name: Voice source
    description: Where voices are downloaded from, as hf://OWNER/REPO.
  threads:
    name: Threads
    description: How many CPU threads to use, if not all.
  max_loaded_voices:
    name: Loaded voices
    description: How many voices stay in memory.
  cache_mb:
    name: Sentence cache
    description: Megabytes of spoken sentences to keep; 0 for none.
  debug:
    name: Debug log
    description: Logs more, spoken text included.
network:
  10200/tcp: Wyoming, without authentication. Home Assistant does not need this port opened.
