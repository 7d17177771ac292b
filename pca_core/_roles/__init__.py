"""What each column is, and on what evidence."""
