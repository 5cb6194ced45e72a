# What `roadworthy improve` trains on a roundabout.
env: roundabout-v0
config:
  observation:
    type: Kinematics
    vehicles_count: 5
    see_behind: true
    features: [presence, x, y, vx, vy, cos_h, sin_h]
    features_range: {x: [-60, 60], y: [-60, 60], vx: [-25, 25], vy: [-25, 25]}
  action:
    type: DiscreteMetaAction
    target_speeds: [0, 4, 8, 12, 16]  # in steps of 8, one command would brake harder than a car can
  policy_frequency: 3  # so that it can still slow down quickly
agents:
  improved:
    steps: 4000000
    vehicle_set: 48
    net_arch: [64, 64]
    activation: ReLU
    n_envs: 512  # whole episodes in each update
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.002
    gamma: 0.97
    gae_lambda: 0.92
    ent_coef: 0.01
    # highway-env pays nearly as much for standing as for driving.
    progress_share: 1.0
