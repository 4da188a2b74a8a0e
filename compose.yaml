services:
  hayakoe:
    build: .
    init: true
    restart: unless-stopped
    command: ["--voice", "jvnv-F1-jp"]
    ports:
      # Wyoming has no authentication. For a Home Assistant on another host, drop "127.0.0.1:".
      - "127.0.0.1:10200:10200"
    volumes:
      - data:/data

  # In place of the above: docker compose up -d hayakoe-cuda
  hayakoe-cuda:
    extends: hayakoe
    profiles: [cuda]
    build:
      args:
        EXTRAS: cuda
    command: ["--voice", "jvnv-F1-jp", "--device", "cuda"]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  data:
