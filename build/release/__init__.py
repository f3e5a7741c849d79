"""Makes the files of a release: the binary, its notices, the Debian package and their checksums."""
