"""Does the default method hold its false discovery rate, and does it still find things?"""
