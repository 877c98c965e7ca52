"""Reading masks as people store them, and writing results safely."""
