"""Subtitles, text files and tables: to segments and back."""
