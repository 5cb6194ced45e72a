# What `roadworthy improve` trains unless --recipe names another file like this one.
env: highway-v0
config:
  observation:
    type: Kinematics
    vehicles_count: 8
    features: [x, y, vx, vy]
    # Narrower than highway-env's own, so that a lane or a few metres per second make a difference that shows.
    features_range: {x: [-80, 80], y: [-8, 8], vx: [-15, 30], vy: [-5, 5]}
  action:
    type: DiscreteMetaAction
    # Traffic sometimes slows below 20 m/s, which is the lowest of highway-env's own target speeds.
    target_speeds: [5, 10, 15, 20, 25, 30]

agents:
  improved:
    steps: 12000000
    net_arch: [128, 128]
    activation: ReLU
    n_envs: 256  # whole episodes in each update
    batch_size: 1024
    n_epochs: 3
    learning_rate: 0.0006
    gamma: 0.92
    gae_lambda: 0.85
    ent_coef: 0.003
