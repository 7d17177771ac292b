"""The components as they are read, in NumPy alone: the command would else wait for pandas."""
