"""Makes a classifier pack from a sentence encoder and labelled examples."""
