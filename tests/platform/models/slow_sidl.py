"""SIDL as the paper tells it: one network at a time, on dense inputs, from torch's own parts."""

import numpy as np
import torch
from torch import nn

from swaygraph.models.sidl.networks import Networks
from swaygraph.models.sidl.towers import Tower
from swaygraph.utils.arrays import mix


def dense_inputs(history, pairs, with_target):
    """[pairs, 2N]: the one-hot target beside the active friends; and each column's key."""
    inputs = torch.zeros(len(pairs), 2 * history.n_users)
    for pair in range(len(pairs)):
        inputs[pair, pairs.user[pair]] = float(with_target)
        for tie in pairs.tie[pairs.start[pair] : pairs.start[pair + 1]]:
            inputs[pair, history.n_users + history.ties.source[tie]] = 1
    return inputs, np.concatenate([mix(history.user_keys), history.user_keys])


def linear(weight, bias):
    layer = nn.Linear(*weight.shape)
    layer.load_state_dict({"weight": weight.T, "bias": bias.flatten()})
    return layer


def trained_alone(config, column_keys, inputs, label, sample_keys):
    """It shares only the starting weights and the order of the samples with the fast version."""
    start = Networks.untrained(config, column_keys, 1, seed=0)
    first_bias, layers = Tower(config).unpack(start.towers)
    network = nn.Sequential(linear(start.first_layer, first_bias))
    for weight, bias in layers:
        network.extend([nn.Sigmoid(), linear(weight[0], bias)])
    optimizer = torch.optim.RMSprop(network.parameters(), config.learning_rate, 0.9, 1e-7)
    for epoch in range(config.epochs):
        for batch in torch.tensor(np.argsort(mix(sample_keys, 0, epoch))).split(config.batch_size):
            optimizer.zero_grad()
            nn.BCEWithLogitsLoss()(network(inputs[batch])[:, 0], label[batch]).backward()
            optimizer.step()
    return network
