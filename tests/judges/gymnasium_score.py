"""Prints an ONNX policy's mean return in the real Gymnasium: MODEL ENVIRONMENT EPISODES."""

import sys

import gymnasium
from onnx_outputs import Network

path, name, episodes = sys.argv[1:]
network = Network(path)
env = gymnasium.make(name.replace("NoVel", ""))
seen = [0, 2] if "NoVel" in name else slice(None)
total = 0.0
for episode in range(int(episodes)):
    observation, _ = env.reset(seed=episode)
    network.forget()
    terminated = truncated = False
    while not (terminated or truncated):
        outputs = network(observation[seen])
        discrete = isinstance(env.action_space, gymnasium.spaces.Discrete)
        observation, reward, terminated, truncated, _ = env.step(
            outputs.argmax() if discrete else outputs
        )
        total += reward
print(total / int(episodes))
