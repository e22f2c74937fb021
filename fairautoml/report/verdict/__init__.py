"""The verdict, in plain sentences. It measures and discloses; it says nothing of the law."""
