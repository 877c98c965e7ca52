"""What to do with scores: rank methods, tune parameters, see the errors, gate a release."""
