# Retrain with: roadworthy train examples/merge/models.yaml --overwrite
env: merge-v0
config:
  simulation_frequency: 5  # for training only, which this makes three times as fast
  observation: {type: Kinematics, see_behind: true}

agents:
  merge-ppo: {steps: 12000, net_arch: [64, 64], n_envs: 4, batch_size: 64, learning_rate: 0.001}
