"""Bags, data set folders and generated scenes."""
