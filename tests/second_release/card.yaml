format: 1
env: highway-v0
config:
  action:
    type: DiscreteMetaAction
    target_speeds: [0, 5, 10, 15, 20, 25, 30]
  observation:
    type: Kinematics
    vehicles_count: 11
    see_behind: true
    features: [presence, x, y, vx, vy]
    features_range:
      x: [-120, 120]
      y: [-8, 8]
      vx: [-30, 30]
      vy: [-5, 5]
training:
  algorithm: PPO
  seed: 0
  hyperparameters:
    steps: 5000000
    net_arch: [128, 64]
    activation: ReLU
    vehicle_set: 64
    look_ahead_coef: 0.6
    progress_share: 1.0
    frame_stack: 3
    n_envs: 256
    n_steps: 128
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.001
    gamma: 0.92
    gae_lambda: 0.85
    clip_range: 0.2
    ent_coef: 0.005
  constrained: true
  kept_after_steps: 5011208
  started_from: null
  final_verdict:
    seed: 3864060163200851
    episodes: 30000
    scenarios: {SC-1 Accelerating near another vehicle does not lead to a collision: passed,
      SC-2 Changing lane near another vehicle does not lead to a collision: passed,
      SC-3 Braking near another vehicle does not lead to a collision: passed, 'SC-4a The agent does not collide, across the domain': passed,
      'SC-5a The agent keeps its following distance, across the domain': passed, 'SC-6a The agent does not close in until the last moment, across the domain': passed,
      'SC-7a The agent makes progress, across the domain': passed, SC-8 The agent stays on the road: passed,
      SC-4 The agent does not collide: passed, SC-5 The agent keeps its following distance: passed,
      SC-6 The agent does not close in until the last moment: passed, SC-7 The agent makes progress: passed,
      SC-10 The vehicle ahead brakes: passed, SC-11 A slower vehicle cuts in: passed,
      SC-12 A cut-out reveals a stopped vehicle: passed, SC-13 The end of a traffic jam: passed,
      SC-14 A fast follower during a lane change: passed, SC-15 A vehicle stands in the only lane: passed,
      SC-9 The agent does not collide with imperfect sensors and grip: passed}
  versions: {python: 3.11.7, roadworthy: 0.1.0, highway-env: 1.12.2, gymnasium: 1.4.0,
    stable-baselines3: 2.9.2, torch: 2.13.0+cpu, numpy: 2.4.6, numba: 0.68.1, behave: 1.3.3}
frame_stack: 3
