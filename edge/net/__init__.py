"""The loop, TCP, serial, discovery and admission: all the I/O."""
