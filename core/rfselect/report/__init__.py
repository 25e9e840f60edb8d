"""A result for people: in words, tables and plots. Everything here is made from a `Result` alone."""
