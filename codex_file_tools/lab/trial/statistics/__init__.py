"""What the runs allow us to say, and how many it takes."""
