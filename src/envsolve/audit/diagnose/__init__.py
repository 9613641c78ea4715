"""From a failure log to its likeliest causes and their fixes."""
