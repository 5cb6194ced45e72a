"""Drives a plan's chunks of seeds on the workers."""
