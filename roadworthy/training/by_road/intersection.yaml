# What `roadworthy improve` trains on an intersection.
env: intersection-v0
config:
  observation:
    type: Kinematics
    vehicles_count: 9
    see_behind: true
    features: [presence, x, y, vx, vy, cos_h, sin_h]
    features_range: {x: [-50, 50], y: [-50, 50], vx: [-15, 15], vy: [-15, 15]}
  action:
    type: DiscreteMetaAction
    lateral: false
    target_speeds: [0, 5, 10]
agents:
  improved:
    steps: 18000000
    vehicle_set: 64
    net_arch: [64, 64]
    activation: ReLU
    n_envs: 512  # whole episodes in each update
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.0012
    gamma: 0.92
    gae_lambda: 0.85
    ent_coef: 0.035  # with less, it settles early for rushing across
    # highway-env pays nothing below 7 m/s, and so nothing for edging forward.
    progress_share: 1.0
