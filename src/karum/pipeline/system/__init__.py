"""`karum run`: a whole system from one recipe, in steps that are redone only when what they rest on has changed."""
