"""Rules and tables that turn what a smart home says into words that Open JTalk reads right."""
