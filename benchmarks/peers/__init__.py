"""One module per topic, with the peers that users have for it."""
