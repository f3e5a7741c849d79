"""Languages, sentences, protected spans, glossaries and checks: pure functions."""
