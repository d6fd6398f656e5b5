"""Vyper compiles a generated token contract through its Venom pipeline.

passtime run -- python vyper_contract.py
"""

import hashlib

import vyper
from vyper.compiler.settings import Settings

HEAD = """
event Moved:
    sender: indexed(address)
    amount: uint256

balances: public(HashMap[address, uint256])
"""
PAYMENT = """
@internal
def _fee{rate}(amount: uint256) -> uint256:
    return amount * {rate} // 1000 + 1

@external
def pay{rate}(receivers: DynArray[address, 8], amount: uint256) -> uint256:
    total: uint256 = 0
    for receiver: address in receivers:
        assert self.balances[msg.sender] >= amount, "balance too low"
        self.balances[msg.sender] -= amount
        self.balances[receiver] += amount - self._fee{rate}(amount)
        total += amount
    log Moved(sender=msg.sender, amount=total)
    return total
"""
SOURCE = HEAD + "".join(PAYMENT.format(rate=rate) for rate in range(1, 13))


def build(venom=True):
    return vyper.compile_code(SOURCE, "token.vy", settings=Settings(experimental_codegen=venom))["bytecode"]


if __name__ == "__main__":
    print(hashlib.sha256(build().encode()).hexdigest())
