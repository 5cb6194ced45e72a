format: 1
env: roundabout-v0
config:
  action:
    type: DiscreteMetaAction
    target_speeds: [0, 4, 8, 12, 16]
  observation:
    type: Kinematics
    vehicles_count: 5
    see_behind: true
    features: [presence, x, y, vx, vy, cos_h, sin_h]
    features_range:
      x: [-60, 60]
      y: [-60, 60]
      vx: [-25, 25]
      vy: [-25, 25]
  policy_frequency: 3
training:
  algorithm: PPO
  seed: 0
  hyperparameters:
    steps: 4000000
    net_arch: [64, 64]
    activation: ReLU
    vehicle_set: 48
    look_ahead_coef: 0.0
    progress_share: 1.0
    frame_stack: 1
    n_envs: 512
    n_steps: 128
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.002
    gamma: 0.97
    gae_lambda: 0.92
    clip_range: 0.2
    ent_coef: 0.01
  constrained: true
  kept_after_steps: 3249662
  started_from: null
  final_verdict:
    seed: 3024204262059465
    episodes: 30000
    scenarios: {The agent does not collide: passed, The agent yields to traffic on the ring: passed,
      The agent only takes a gap that is wide enough: passed, The agent gets round: passed}
  versions: {python: 3.11.7, roadworthy: 0.1.0, highway-env: 1.12.2, gymnasium: 1.4.0,
    stable-baselines3: 2.9.2, torch: 2.13.0+cpu, numpy: 2.4.6, numba: 0.68.1, behave: 1.3.3}
