# What `roadworthy improve` trains on a road without a recipe of its own: that road's observation, actions and reward.
agents:
  improved:
    steps: 1000000
    net_arch: [128, 64]
    activation: ReLU
    n_envs: 64  # whole episodes in each update
    batch_size: 512
    n_epochs: 4
    learning_rate: 0.001
    gamma: 0.92
    gae_lambda: 0.85
    ent_coef: 0.005
