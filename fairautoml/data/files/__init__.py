"""Tables in files: reading and writing them, with no regard to what the cells mean."""
