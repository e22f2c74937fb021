"""MCSelection: choose the rows to train on by maximal correlation."""
