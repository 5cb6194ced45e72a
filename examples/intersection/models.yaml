# Retrain with: roadworthy train examples/intersection/models.yaml --overwrite
env: intersection-v0
config:
  simulation_frequency: 5  # for training only, which this makes three times as fast
  observation:
    type: Kinematics
    vehicles_count: 6
    features: [presence, x, y, vx, vy]
    features_range: {x: [-50, 50], y: [-50, 50], vx: [-10, 10], vy: [-10, 10]}
    absolute: true
    see_behind: true

agents:
  intersection-ppo: {steps: 12000, net_arch: [64, 64], n_envs: 4, batch_size: 64, learning_rate: 0.001, gamma: 0.9}
