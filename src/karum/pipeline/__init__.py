"""Recipes, and the steps that follow them."""
