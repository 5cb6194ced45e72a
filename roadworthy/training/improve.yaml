# What `roadworthy improve` trains unless --recipe names another file like this one.
env: highway-v0
config:
  observation:
    type: Kinematics
    vehicles_count: 11
    see_behind: true
    features: [presence, x, y, vx, vy]
    # Narrower than highway-env's own, so that a lane or a few metres per second make a difference that shows.
    features_range: {x: [-120, 120], y: [-8, 8], vx: [-30, 30], vy: [-5, 5]}
  action:
    type: DiscreteMetaAction
    # From a standstill, since traffic can stop.
    target_speeds: [0, 5, 10, 15, 20, 25, 30]
agents:
  improved:
    steps: 5000000
    vehicle_set: 64
    frame_stack: 3  # or it would steer into a neighbour that the sensors miss twice running
    net_arch: [128, 64]
    activation: ReLU
    n_envs: 256  # whole episodes in each update
    batch_size: 512
    n_epochs: 2
    learning_rate: 0.001
    gamma: 0.92
    gae_lambda: 0.85
    ent_coef: 0.005
    look_ahead_coef: 0.6
    # highway-env's own reward is flat below 20 m/s, and so pays for surging and braking in turn.
    progress_share: 1.0
