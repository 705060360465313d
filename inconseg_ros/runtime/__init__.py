"""Model folders, and running them on a back end."""
