"""The command line. Each command parses options, calls the library and prints."""
