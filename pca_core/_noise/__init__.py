"""How many components stand above noise."""
