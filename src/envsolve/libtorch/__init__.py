"""Choose a libtorch archive for a C++ program, and say how to build against it."""
