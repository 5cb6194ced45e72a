format: 1
env: intersection-v0
config:
  observation:
    type: Kinematics
    vehicles_count: 6
    features: [presence, x, y, vx, vy]
    features_range:
      x: [-50, 50]
      y: [-50, 50]
      vx: [-10, 10]
      vy: [-10, 10]
    absolute: true
    see_behind: true
  simulation_frequency: 5
training:
  algorithm: PPO
  seed: 0
  hyperparameters:
    steps: 12000
    net_arch: [64, 64]
    n_envs: 4
    n_steps: 128
    batch_size: 64
    n_epochs: 10
    learning_rate: 0.001
    gamma: 0.9
    gae_lambda: 0.95
    clip_range: 0.2
    ent_coef: 0.0
  versions: {roadworthy: 0.1.0, stable-baselines3: 2.9.2, torch: 2.13.0+cpu, highway-env: 1.12.2,
    gymnasium: 1.4.0, numpy: 2.4.6}
