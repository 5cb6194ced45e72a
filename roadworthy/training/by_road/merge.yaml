# What `roadworthy improve` trains on a merge.
env: merge-v0
config:
  observation:
    type: Kinematics
    vehicles_count: 6
    see_behind: true
    features: [presence, x, y, vx, vy]
    features_range: {x: [-120, 120], y: [-12, 12], vx: [-30, 30], vy: [-5, 5]}
  action:
    type: DiscreteMetaAction
    target_speeds: [10, 15, 20, 25, 30]
agents:
  improved:
    steps: 1000000
    vehicle_set: 32
    net_arch: [64, 64]
    activation: ReLU
    n_envs: 512  # whole episodes in each update
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.002
    gamma: 0.92
    gae_lambda: 0.85
    ent_coef: 0.01
    # highway-env pays for each decision until the merge is passed, and so for dawdling.
    progress_share: 1.0
