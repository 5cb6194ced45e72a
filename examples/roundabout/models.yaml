# Retrain with: roadworthy train examples/roundabout/models.yaml --overwrite
env: roundabout-v0
config:
  simulation_frequency: 5  # for training only, which this makes three times as fast
  observation:
    type: Kinematics
    absolute: true
    see_behind: true
    features_range: {x: [-50, 50], y: [-50, 50], vx: [-15, 15], vy: [-15, 15]}

agents:
  roundabout-ppo: {steps: 15000, net_arch: [64, 64], n_envs: 4, batch_size: 64, learning_rate: 0.001, gamma: 0.9}
