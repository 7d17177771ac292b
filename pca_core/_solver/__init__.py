"""The decomposition: exact singular values and axes, by the route that suits the shape."""
