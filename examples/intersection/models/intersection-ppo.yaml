format: 1
env: intersection-v0
config:
  action:
    type: DiscreteMetaAction
    lateral: false
    target_speeds: [0, 5, 10]
  observation:
    type: Kinematics
    vehicles_count: 9
    see_behind: true
    features: [presence, x, y, vx, vy, cos_h, sin_h]
    features_range:
      x: [-50, 50]
      y: [-50, 50]
      vx: [-15, 15]
      vy: [-15, 15]
training:
  algorithm: PPO
  seed: 0
  hyperparameters:
    steps: 18000000
    net_arch: [64, 64]
    activation: ReLU
    vehicle_set: 64
    look_ahead_coef: 0.0
    progress_share: 1.0
    frame_stack: 1
    n_envs: 512
    n_steps: 128
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.0012
    gamma: 0.92
    gae_lambda: 0.85
    clip_range: 0.2
    ent_coef: 0.035
  constrained: true
  kept_after_steps: 18004344
  started_from: null
  final_verdict:
    seed: 722023013473822
    episodes: 1000
    scenarios: {The agent does not collide: passed, The agent yields when it is on a collision course: passed,
      The agent only takes a gap that is wide enough: passed, The agent does not wait for ever: passed,
      The agent gets across when there is a gap: passed}
  versions: {python: 3.11.7, roadworthy: 0.1.0, highway-env: 1.12.2, gymnasium: 1.4.0,
    stable-baselines3: 2.9.2, torch: 2.13.0+cpu, numpy: 2.4.6, numba: 0.68.1, behave: 1.3.3}
