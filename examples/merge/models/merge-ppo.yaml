format: 1
env: merge-v0
config:
  action:
    type: DiscreteMetaAction
    target_speeds: [10, 15, 20, 25, 30]
  observation:
    type: Kinematics
    vehicles_count: 6
    see_behind: true
    features: [presence, x, y, vx, vy]
    features_range:
      x: [-120, 120]
      y: [-12, 12]
      vx: [-30, 30]
      vy: [-5, 5]
training:
  algorithm: PPO
  seed: 0
  hyperparameters:
    steps: 1000000
    net_arch: [64, 64]
    activation: ReLU
    vehicle_set: 32
    look_ahead_coef: 0.0
    progress_share: 1.0
    frame_stack: 1
    n_envs: 512
    n_steps: 128
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.002
    gamma: 0.92
    gae_lambda: 0.85
    clip_range: 0.2
    ent_coef: 0.01
  constrained: true
  kept_after_steps: 1005651
  started_from: null
  final_verdict:
    seed: 2207446562133310
    episodes: 30000
    scenarios: {The agent does not collide: passed, The agent does not move over into a vehicle on its right: passed,
      The agent makes room for a vehicle that it is closing in on: passed, The agent keeps up with the traffic: passed}
  versions: {python: 3.11.7, roadworthy: 0.1.0, highway-env: 1.12.2, gymnasium: 1.4.0,
    stable-baselines3: 2.9.2, torch: 2.13.0+cpu, numpy: 2.4.6, numba: 0.68.1, behave: 1.3.3}
