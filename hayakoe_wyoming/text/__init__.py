"""From text as people type it to phones and pitch accent."""
