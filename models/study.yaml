# The ten agents of the case study. They differ only in these hyper-parameters, which are a reconstruction:
# the paper's own ten sets were not available. Retrain them all with `make agents`.
env: highway-v0
config: {}  # the default road, traffic and rewards

common:
  seed: 0
  steps: 100000
  net_arch: [256, 256]
  n_envs: 10
  n_steps: 128
  batch_size: 128
  n_epochs: 10
  learning_rate: 0.0005
  gamma: 0.8

agents:
  ppo-01: {}
  ppo-02: {learning_rate: 0.0002}
  ppo-03: {learning_rate: 0.001}
  ppo-04: {steps: 30000, batch_size: 64}
  ppo-05: {steps: 300000}
  ppo-06: {gamma: 0.6}
  ppo-07: {gamma: 0.9}
  ppo-08: {gamma: 0.95, ent_coef: 0.01}
  ppo-09: {net_arch: [64, 64]}
  ppo-10: {net_arch: [128, 128], steps: 300000, gamma: 0.7, ent_coef: 0.01}
