"""JAX compiles the gradient of a stack of attention layers.

passtime run -- python jax_grad.py
"""

import jax
import jax.numpy as jnp

WEIGHTS = [jax.ShapeDtypeStruct((32, 32), jnp.float32)] * 24
INPUT = jax.ShapeDtypeStruct((16, 32), jnp.float32)
jax.devices()  # starts the backend, which is no part of a compile


@jax.jit
def normalise(x):
    return (x - x.mean(-1, keepdims=True)) / jnp.sqrt(x.var(-1, keepdims=True) + 1e-5)


def loss(weights, x):
    for weight in weights:
        query = normalise(x) @ weight
        x = x + jax.nn.gelu(jax.nn.softmax(query @ query.T) @ query)
    return (x**2).mean()


def build():
    return jax.jit(jax.grad(loss)).lower(WEIGHTS, INPUT).compile()


if __name__ == "__main__":
    print(f"{build().cost_analysis()['flops']:,.0f} operations")
