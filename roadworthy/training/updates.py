"""One update of PPO's clipped objective, with a further loss on the probability of unsafe actions."""

from collections.abc import Sequence

import numpy as np
import torch
from stable_baselines3 import PPO

from roadworthy.training.rollouts import Experience

UNSAFE_MARGIN = 3.0  # by which the logit of an unsafe action is to stay below those of the safe ones


def learn_from(model: PPO, experiences: Sequence[Experience], progress: float, look_ahead_coef: float) -> None:
    """`progress` goes from 0 to 1 over the budget. The learning rate and the bonus for entropy fall with it."""
    joined = Experience(*map(np.concatenate, zip(*experiences, strict=True)))
    columns = [torch.from_numpy(one.astype(np.float32) if one.dtype == np.float64 else one) for one in joined]
    size, optimiser = len(joined.values), model.policy.optimizer
    for group in optimiser.param_groups:
        group["lr"] = model.lr_schedule(1 - progress)
    for _ in range(model.n_epochs):
        for batch in torch.randperm(size).tensor_split(max(size // model.batch_size, 1)):
            optimiser.zero_grad()
            loss = _loss(model, [column[batch] for column in columns], model.ent_coef * (1 - progress), look_ahead_coef)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(model.policy.parameters(), model.max_grad_norm, foreach=True)
            optimiser.step()
    model.num_timesteps += size


def _loss(model: PPO, batch: list[torch.Tensor], ent_coef: float, look_ahead_coef: float) -> torch.Tensor:
    observations, actions, _, old_log_probs, advantages, returns, unsafe = batch
    values, log_probs, entropy = model.policy.evaluate_actions(observations, actions)
    assert entropy is not None
    advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
    ratio, clip = (log_probs - old_log_probs).exp(), model.clip_range(1)  # type: ignore[operator]
    loss = -torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip)).mean()
    loss = loss + model.vf_coef * (values.ravel() - returns).square().mean() - ent_coef * entropy.mean()
    if look_ahead_coef and unsafe.any():
        logits = model.policy.action_dist.distribution.logits  # type: ignore[union-attr]
        favoured, safe = logits + UNSAFE_MARGIN * unsafe, logits.masked_fill(unsafe, -torch.inf)
        loss = loss + look_ahead_coef * (favoured.logsumexp(1) - safe.logsumexp(1)).mean()
    return loss
