"""The HTS voice "Mei" that pyopenjtalk ships: always there, and needing no download."""
