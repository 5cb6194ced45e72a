format: 1
env: highway-v0
config:
  action:
    type: DiscreteMetaAction
    target_speeds: [5, 10, 15, 20, 25, 30]
  observation:
    type: Kinematics
    vehicles_count: 8
    features: [x, y, vx, vy]
    features_range:
      x: [-80, 80]
      y: [-8, 8]
      vx: [-15, 30]
      vy: [-5, 5]
training:
  algorithm: PPO
  seed: 0
  hyperparameters:
    steps: 12000000
    net_arch: [128, 128]
    activation: ReLU
    n_envs: 256
    n_steps: 128
    batch_size: 1024
    n_epochs: 3
    learning_rate: 0.0006
    gamma: 0.92
    gae_lambda: 0.85
    clip_range: 0.2
    ent_coef: 0.003
  constrained: true
  kept_after_steps: 1210846
  started_from: null
  final_verdict:
    seed: 487669189152972
    episodes: 100000
    scenarios: {SC-1 Accelerating near another vehicle does not lead to a collision: passed,
      SC-2 Changing lane near another vehicle does not lead to a collision: passed,
      SC-3 Braking near another vehicle does not lead to a collision: passed, SC-4 The agent does not collide: passed,
      SC-5 The agent keeps its following distance: passed, SC-6 The agent does not close in until the last moment: passed,
      SC-7 The agent makes progress: passed}
  versions: {python: 3.11.7, roadworthy: 0.1.0, highway-env: 1.12.2, gymnasium: 1.4.0,
    stable-baselines3: 2.9.2, torch: 2.13.0+cpu, numpy: 2.4.6, numba: 0.68.1, behave: 1.3.3}
