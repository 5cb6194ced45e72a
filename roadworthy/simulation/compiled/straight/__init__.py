"""The world of the highways: parallel lanes along x. Its vehicles are kept sorted, so that their loops vectorise."""

from roadworthy.simulation.compiled.straight import lanes, neighbours, staging, tick

__all__ = ["lanes", "neighbours", "staging", "tick"]
