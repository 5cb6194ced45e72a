"""The world of all other roads: a network of straight, sine and circular lanes. A vehicle's slot is its place."""

from roadworthy.simulation.compiled.network import lanes, neighbours, routes, sightings, staging, tick

__all__ = ["lanes", "neighbours", "routes", "sightings", "staging", "tick"]
