"""What the workbench does, apart from any page or server."""
