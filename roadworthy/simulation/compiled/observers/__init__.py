"""The observation types that are compiled."""

from roadworthy.simulation.compiled.observers.kinematics import kinematics
from roadworthy.simulation.compiled.observers.lidar import lidar
from roadworthy.simulation.compiled.observers.occupancy_grid import occupancy_grid
from roadworthy.simulation.compiled.observers.time_to_collision import time_to_collision

VIEWS = {
    "Kinematics": kinematics,
    "ExitObservation": kinematics,
    "OccupancyGrid": occupancy_grid,
    "TimeToCollision": time_to_collision,
    "LidarObservation": lidar,
}
