name: HayaKoe Wyoming
version: "0.2.0"
slug: hayakoe_wyoming
description: A fast local Japanese voice for Home Assistant
arch: [amd64, aarch64]
discovery: [wyoming]
ports:
  10200/tcp: null  # Home Assistant reaches it on the internal network
ingress: true
ingress_stream: true  # voice uploads are larger than the proxy would buffer
panel_icon: mdi:account-voice
panel_title: HayaKoe
map:
  - type: share
    read_only: true
# Matched against the end of the whole path, in which the data folder is named HASH_SLUG.
backup_exclude:
  - "*_hayakoe_wyoming/downloads"
  - "*_hayakoe_wyoming/prepared"
options:
  voices: [jvnv-F1-jp]
  speed: 1.0
  volume: 1.0
  pause_scale: 1.0
  words: []
  presets: []
schema:
  voices: [str]
  speed: float(0.25,4)
  volume: float(0,4)
  pause_scale: float(0,10)
  words:
    - surface: str(1,100)
      reading: str(1,300)
      accent: int(0,300)?
  presets:
    - name: str(1,)
      voice: str?
      style: str?
      style_weight: float(0,20)?
      speed: float(0.25,4)?
      volume: float(0,4)?
      pitch: float(0.5,2)?
      intonation: float(0,3)?
      pause_scale: float(0,10)?
  comma_scale: float(0,10)?
  paragraph_pause: float(0,10)?
  silence_before: float(0,10)?
  silence_after: float(0,10)?
  style_weight: float(0,20)?
  pitch: float(0.5,2)?
  intonation: float(0,3)?
  source: str?
  threads: int(1,256)?
  max_loaded_voices: int(1,64)?
  cache_mb: int(0,65536)?
  debug: bool?
