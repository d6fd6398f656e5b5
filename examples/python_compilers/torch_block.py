"""torch.compile compiles a small network, forward and backward. It needs a C++ compiler.

TORCHINDUCTOR_CACHE_DIR=$(mktemp -d) passtime run -- python torch_block.py
"""

import torch
from torch import nn

torch.manual_seed(0)
LAYERS = [layer for _ in range(2) for layer in (nn.Linear(32, 32), nn.LayerNorm(32), nn.GELU())]
NETWORK = torch.compile(nn.Sequential(*LAYERS))


def build():
    loss = NETWORK(torch.randn(8, 32)).sum()
    loss.backward()
    return f"loss {loss.item()}, gradient {LAYERS[0].weight.grad.norm().item()}"


if __name__ == "__main__":
    print(build())
